package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/tilecast/tilecast/internal/billing"
	"github.com/tilecast/tilecast/internal/billing/tariff"
)

// billingFlags belong to serve and control.
type billingFlags struct {
	Billing          string  `default:"off" placeholder:"off|wallet|URL" help:"Who takes payments in games: nobody, players' wallets, or your own service. Sell only in games whose rights you hold."`
	BillingSecret    string  `placeholder:"SECRET" help:"Signs requests to and from --billing URL. Prefer the environment, which other users cannot read."`
	SMSTariff        string  `name:"sms-tariff" placeholder:"NUMBER=FEN,..." help:"The price of one premium SMS by its number, such as 10668001=100,*=200. The default is 200 fen."`
	DailyLimit       uint32  `default:"5000" placeholder:"FEN" help:"What one account may spend in a day, or 0 for no limit."`
	MonthlyLimit     uint32  `default:"20000" placeholder:"FEN" help:"What one account may spend in a month, or 0 for no limit."`
	BillingUTCOffset float64 `name:"billing-utc-offset" default:"8" placeholder:"HOURS" help:"The time zone of the days in limits and revenue."`
}

func (f billingFlags) policy() (policy billing.Policy, err error) {
	policy = billing.Policy{
		Selling: f.Billing != "off", DailyLimit: int64(f.DailyLimit), MonthlyLimit: int64(f.MonthlyLimit),
		UTCOffset: time.Duration(f.BillingUTCOffset * float64(time.Hour)),
	}
	if isZone := f.BillingUTCOffset >= -12 && f.BillingUTCOffset <= 14; !isZone {
		return policy, errors.New("--billing-utc-offset must be from -12 to 14")
	}
	policy.Tariff, err = tariff.Parse(f.SMSTariff)
	if err != nil {
		return policy, fmt.Errorf("--sms-tariff: %w", err)
	}
	if f.Billing != "off" && f.Billing != "wallet" {
		policy.Provider, err = billing.NewProvider(f.Billing, f.BillingSecret)
	}
	return policy, err
}
