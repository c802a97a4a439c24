package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/proto/api"
)

const (
	// searchFactor is how many times longer than the trial a first charge is looked for.
	searchFactor = 4
	// afterCharge is how long a game is watched after its first charge.
	afterCharge = 10 * time.Second
)

// The ways to charge.
const (
	ByPlugin = "plugin"
	BySMS    = "sms"
)

// chargeTrial plays one game again, to learn how it charges.
type chargeTrial struct {
	game   emu.Game
	found  Package
	config trial.Config
	packs  packWatcher
}

// run takes the evidence of the ordinary trial. It plays only a game that can charge.
func (t *chargeTrial) run(ctx context.Context, seen evidence) (api.GameCharges, error) {
	charges := api.GameCharges{Methods: slices.Clone(t.found.Methods)}
	if len(charges.Methods) > 0 || len(seen.Purchases) > 0 {
		if err := t.buy(ctx, &charges); err != nil {
			return charges, err
		}
	}
	charges.MissingPack = t.packs.missing
	charges.NeedsPack = charges.MissingPack != "" || t.found.LacksPack
	switch {
	case charges.NeedsPack:
		charges.NotSold = "it needs " + cmp.Or(charges.MissingPack, "a resource pack") + ", which is missing"
	case charges.First != nil && !charges.First.GoesOn:
		charges.NotSold = "it did not go on after a test payment"
	case charges.Leaks:
		charges.NotSold = "a refusal cannot be undone, so it may give its goods away"
	}
	return charges, nil
}

// buy plays up to the first charge and pays it. If that is by SMS, it plays once more and declines.
func (t *chargeTrial) buy(ctx context.Context, charges *api.GameCharges) error {
	config := t.config
	config.Duration, config.AfterCharge, config.Pay, config.Observe = searchFactor*config.Duration, afterCharge, true, t.packs.observe
	result, err := trial.Play(ctx, t.game, config)
	i := slices.IndexFunc(result.Purchases, func(p trial.Purchase) bool { return p.Fen > 0 })
	if err != nil || i < 0 {
		return err
	}
	first, paid := result.Purchases[i], t.found.evidence(result, result.Purchases[i].Time+afterCharge)
	obstacle, _ := paid.obstacle()
	stopped := result.Outcome == trial.Fault || obstacle == Download && !isExtra(t.packs.last)
	charges.First = &api.FirstCharge{
		AtMS: first.Time.Milliseconds(), Kind: string(first.Kind), PriceFen: first.Fen, Text: cmp.Or(first.Text, first.Title),
		GoesOn: !stopped && result.DistinctFrames > first.DistinctFrames,
	}
	method := ByPlugin
	if first.Messages > 0 {
		method, config.Pay = BySMS, false
		result, err = trial.Play(ctx, t.game, config)
		charges.Leaks = result.Leaked
	}
	if !slices.Contains(charges.Methods, method) {
		charges.Methods = append(charges.Methods, method)
	}
	return err
}

// Selling is the way to charge and the first price, in a few words. It is empty for a game that does not charge.
func (g Game) Selling() string {
	words := strings.Join(g.Charges.Methods, "+")
	if first := g.Charges.First; first != nil {
		words += " " + inYuan(first.PriceFen)
	}
	return words
}

// Explanation is the reason for the verdict, and then what the trial of its charges adds.
func (g Game) Explanation() string {
	text := g.Reason
	if first := g.Charges.First; first != nil && first.GoesOn {
		text += fmt.Sprintf("; goes on after a test payment (%s) at %s", first.Kind, inSeconds(time.Duration(first.AtMS)*time.Millisecond))
	}
	if g.Charges.NotSold != "" {
		text += "; not sold: " + g.Charges.NotSold
	}
	return text
}

func inYuan(fen int) string { return fmt.Sprintf("%d.%02d yuan", fen/100, fen%100) }
