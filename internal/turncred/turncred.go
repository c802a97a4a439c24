// Package turncred makes and reads the expiring TURN credentials that coturn calls its REST API.
// Whoever has the shared secret can issue them, and the TURN server keeps no list of users.
package turncred

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

// Life is how long a credential can open an allocation. One that is open stays so, for a game of any
// length. A client needs a second or two; the rest allows for a TURN server whose clock is off.
const Life = 10 * time.Minute

// User is whom quotas count by.
type User string

const agentPrefix = "agent-"

// Player is the user for a player's id.
func Player(id string) User { return User("player-" + id) }

// Agent is the user for an agent's id.
func Agent(id string) User { return User(agentPrefix + id) }

// IsAgent tells an agent, whose one allocation carries many games, from a player.
func (u User) IsAgent() bool { return strings.HasPrefix(string(u), agentPrefix) }

// Issue returns a credential for the server at the URLs.
func Issue(urls []string, secret string, user User, expires time.Time) api.ICEServer {
	username := strconv.FormatInt(expires.Unix(), 10) + ":" + string(user)
	return api.ICEServer{URLs: urls, Username: username, Credential: Password(secret, username)}
}

// Password returns the password that belongs to a username.
func Password(secret, username string) string {
	mac := hmac.New(sha1.New, []byte(secret))
	mac.Write([]byte(username))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// Parse reads what a username claims. Only the password proves it.
func Parse(username string) (user User, expires time.Time, ok bool) {
	timestamp, name, _ := strings.Cut(username, ":")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	return User(name), time.Unix(seconds, 0), err == nil && name != ""
}
