package api

import "time"

// Scaling is the autoscaler's policy, and what it last saw. When it is off, there is only the mode.
type Scaling struct {
	Mode        string         `json:"mode" doc:"off, processes, command, kubernetes or publish."`
	Policy      *ScalingPolicy `json:"policy,omitempty"`
	CheckedAt   time.Time      `json:"checked_at,omitzero" doc:"Absent until the first check, and so is fleet."`
	Fleet       *ScalingFleet  `json:"fleet,omitempty"`
	Note        string         `json:"note,omitempty" doc:"Why no more is done just now."`
	NotePhrases []Phrase       `json:"note_phrases,omitempty" doc:"The note, for translation."`
	Error       string         `json:"error,omitempty" doc:"Why the last check or action failed."`
}

// ScalingPolicy shows the --scale- flags.
type ScalingPolicy struct {
	Min            int     `json:"min"`
	Max            int     `json:"max"`
	High           int     `json:"high_percent"`
	Low            int     `json:"low_percent"`
	QueueHigh      int     `json:"line_high"`
	QueueLow       int     `json:"line_low"`
	GrowCooldown   float64 `json:"grow_cooldown_seconds"`
	ShrinkCooldown float64 `json:"shrink_cooldown_seconds"`
	BootTimeout    float64 `json:"boot_limit_seconds"`
}

// ScalingFleet counts nodes and seats as the autoscaler sees them.
type ScalingFleet struct {
	Wanted    int `json:"wanted" doc:"Managed nodes that should serve."`
	Serving   int `json:"serving"`
	Booting   int `json:"booting" doc:"Not linked yet, and counted on."`
	Missing   int `json:"missing" doc:"Not linked, and no longer counted on."`
	Leaving   int `json:"leaving" doc:"Draining or being removed."`
	Unmanaged int `json:"unmanaged" doc:"Linked nodes that are never removed."`
	Seats     int `json:"seats" doc:"On nodes that take players, without the idle seats of full agents."`
	InUse     int `json:"in_use"`
	Waiting   int `json:"waiting" doc:"Players in the queue."`
}

// WantedNodes is the size that the fleet should have.
type WantedNodes struct {
	Nodes int `json:"nodes"`
}

// ScalingDecision is one of the autoscaler's steps.
type ScalingDecision struct {
	ID            int64     `json:"id"`
	Time          time.Time `json:"time"`
	Action        string    `json:"action" enum:"grow,drain,call_off,remove,give_up,capped,publish"`
	Nodes         []string  `json:"nodes"`
	From          int       `json:"from" doc:"The wanted size before."`
	To            int       `json:"to" doc:"The wanted size after."`
	Reason        string    `json:"reason"`
	ReasonPhrases []Phrase  `json:"reason_phrases,omitempty" doc:"The reason, for translation."`
	Error         string    `json:"error,omitempty" doc:"Why the provider failed to carry it out."`
}

// Phrase is a part of one of the autoscaler's reasons.
type Phrase struct {
	Code   string   `json:"code" enum:"settling,no_node,load_high,queue_long,seats_coming,but_maximum,but_cooling,minimum,maximum,bounds,awaiting_links,awaiting_change,awaiting_drain,at_minimum,queue,load_between,little_room,shrinking_in,load_low,drained,still_listed,keeping,no_link,size_suits,unsent,has_size"`
	Values []string `json:"values" doc:"Its numbers and names, in order. A duration is in seconds."`
}

// ScalingDecisionList is a page of decisions.
type ScalingDecisionList struct {
	Decisions []ScalingDecision `json:"decisions"`
	Paging
}
