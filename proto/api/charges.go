package api

// GameCharges is what a trial found of how a game charges. For a game that does not, all of it is absent.
type GameCharges struct {
	Methods     []string     `json:"methods,omitempty" doc:"The ways to charge that its code has: plugin, sms, or both."`
	First       *FirstCharge `json:"first,omitempty" doc:"Absent if the trial did not get as far."`
	NeedsPack   bool         `json:"needs_pack,omitempty" doc:"Whether it needs a resource pack or a plugin that is missing."`
	MissingPack string       `json:"missing_pack,omitempty" doc:"The name of that file, if it is known."`
	Leaks       bool         `json:"leaks,omitempty" doc:"Whether a refusal could not be undone, so that it may give its goods away."`
	NotSold     string       `json:"not_sold,omitempty" doc:"Why nothing is sold in this game. Absent if all is well."`
}

// FirstCharge is the first one of a trial that was not free.
type FirstCharge struct {
	AtMS     int64  `json:"at_ms"`
	Kind     string `json:"kind" enum:"registration,item"`
	PriceFen int    `json:"price_fen" doc:"For SMS, by the default tariff."`
	Text     string `json:"text,omitempty" doc:"The game's own words."`
	GoesOn   bool   `json:"goes_on" doc:"Whether the game went on after a test payment."`
}
