package account

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/internal/testenv"
	"github.com/tilecast/tilecast/proto/api"
)

// nodeCaller is the holder of a node token.
type nodeCaller struct {
	*site
	ctx context.Context
}

func (s *site) nodeCaller(id string, reserved api.NewToken) nodeCaller {
	s.t.Helper()
	if id != fixedID {
		_, err := s.db.ExecContext(s.t.Context(), `INSERT INTO tokens (id, digest, role, name, name_key, created_at, used_at, node, labels)
			VALUES ($1, $1, 'node', $1, $1, 0, 0, $2, $3)`, id, reserved.Node, strings.Join(reserved.Labels, " "))
		testenv.Must(s.t, err)
	}
	return nodeCaller{s, access.With(s.t.Context(), access.Caller{Role: access.Node, ID: id, Token: true})}
}

// claims wants a refusal with the given words, or none if there are none.
func (c nodeCaller) claims(name string, labels map[string]string, refusal string) {
	c.t.Helper()
	if err := c.AdmitNode(c.ctx, name, labels); (err == nil) != (refusal == "") || !strings.Contains(fmt.Sprint(err), refusal) {
		c.t.Errorf("%s as %s %v: %v, want %q", access.From(c.ctx).ID, name, labels, err, refusal)
	}
}

func TestNodeNameBelongsToTheTokenThatUsesIt(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		const inUse = "another token is using"
		first, second, fixed := s.nodeCaller("first", api.NewToken{}), s.nodeCaller("second", api.NewToken{}), s.nodeCaller(fixedID, api.NewToken{})
		for range 3 {
			first.claims("a", nil, "")
			s.wait(nodeNameLife - nodeCheckEvery)
			second.claims("a", nil, inUse)
			fixed.claims("a", nil, inUse)
		}
		s.wait(nodeCheckEvery)
		fixed.claims("a", nil, "")
		first.claims("a", nil, inUse)

		for _, leaving := range []nodeCaller{second, fixed} {
			first.claims("a", nil, inUse)
			testenv.Must(t, s.ReleaseNode(leaving.ctx, "a"))
		}
		first.claims("a", nil, "")
		if _, err := s.db.ExecContext(t.Context(), `DELETE FROM tokens WHERE id = 'first'`); err != nil {
			t.Fatal(err)
		}
		second.claims("a", nil, "")

		_ = s.db.Close()
		s.wait(nodeCheckEvery)
		second.claims("a", nil, "")
		fixed.claims("a", nil, "closed")
	})
}

func TestTiedNamesAndLabelsAreReserved(t *testing.T) {
	onEachEngine(t, func(_ *testing.T, s *site) {
		trusted, eu := map[string]string{"trusted": "yes"}, map[string]string{"region": "eu"}
		loose := s.nodeCaller("loose", api.NewToken{})
		loose.claims("a", nil, "")
		named, labelled := s.nodeCaller("named", api.NewToken{Node: "a"}), s.nodeCaller("labelled", api.NewToken{Labels: []string{"trusted=yes"}})
		named.claims("a", eu, "")
		named.claims("b", nil, "for the node a")
		named.claims("a", trusted, "label trusted=yes is reserved")
		labelled.claims("c", trusted, "")
		labelled.claims("a", trusted, "name a is reserved")

		s.wait(nodeCheckEvery)
		loose.claims("a", nil, "name a is reserved")
		loose.claims("", trusted, "label trusted=yes is reserved")
		loose.claims("b", eu, "")
	})
}
