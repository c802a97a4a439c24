package autoscale

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tilecast/tilecast/proto/api"
)

// A reason is stored and logged in English, as one or more phrases. For a page in another language, phrasesOf reads it back.

// wordings goes by the codes of api.Phrase. %d is a count, %n a count of nodes, %t a duration, and %s a node's name.
var wordings = map[string]string{
	"settling":        "waiting for nodes to link to this leader",
	"no_node":         "no node takes players",
	"load_high":       "%d of %d seats are in use, over %d%",
	"queue_long":      "%d in the queue, with %d of %d seats in use",
	"seats_coming":    ", and %d more seats are coming",
	"but_maximum":     ", but the maximum is %n",
	"but_cooling":     ", but nodes were ordered just now",
	"minimum":         "the minimum is %n",
	"maximum":         "the maximum is %n",
	"bounds":          "the bounds are %d and %n",
	"awaiting_links":  "waiting for %n to link",
	"awaiting_change": "waiting for the provider to finish a change",
	"awaiting_drain":  "waiting for %s to drain, with %d in use and %d unsent saves",
	"at_minimum":      "the fleet is at its minimum",
	"queue":           "%d in the queue",
	"load_between":    "the load is between the thresholds",
	"little_room":     "the other nodes would have too little room",
	"shrinking_in":    "shrinking in %t, if the load stays low",
	"load_low":        "at most %d of %d seats were in use for %t, under %d%",
	"drained":         "drained, with no game left",
	"still_listed":    "still listed after being removed",
	"keeping":         "keeping %s, which had unsent saves when it lost its link",
	"no_link":         "no link for %t",
	"size_suits":      "the size suits the load",
	"unsent":          "a node has unsent saves",
	"has_size":        "the fleet has this size",
}

var placeholder = regexp.MustCompile(`%[dnts]`)

// say words a phrase.
func say(code string, values ...any) string {
	return placeholder.ReplaceAllStringFunc(wordings[code], func(kind string) string {
		value := values[0]
		values = values[1:]
		switch {
		case kind != "%n":
			return fmt.Sprint(value)
		case value == 1:
			return "1 node"
		default:
			return fmt.Sprint(value, " nodes")
		}
	})
}

var patterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	groups := strings.NewReplacer("%d", `(-?\d+)`, "%n", `(\d+) nodes?`, "%t", `(?P<duration>[\d.hmµns]+)`, "%s", `(\S+)`)
	compiled := map[string]*regexp.Regexp{}
	for code, wording := range wordings {
		compiled[code] = regexp.MustCompile("^" + groups.Replace(regexp.QuoteMeta(wording)))
	}
	return compiled
})

// phrasesOf returns nil for a reason that this release would not have given.
func phrasesOf(reason string) (phrases []api.Phrase) {
	for reason != "" {
		var longest []string
		var code string
		for candidate, pattern := range patterns() {
			if match := pattern.FindStringSubmatch(reason); match != nil && (longest == nil || len(match[0]) > len(longest[0])) {
				longest, code = match, candidate
			}
		}
		if longest == nil {
			return nil
		}
		if i := patterns()[code].SubexpIndex("duration"); i > 0 {
			duration, _ := time.ParseDuration(longest[i])
			longest[i] = fmt.Sprint(duration.Seconds())
		}
		phrases, reason = append(phrases, api.Phrase{Code: code, Values: longest[1:]}), reason[len(longest[0]):]
	}
	return phrases
}
