package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tilecast/tilecast/emuagent/emu"
	"github.com/tilecast/tilecast/emuagent/runtimes"
	"github.com/tilecast/tilecast/emuagent/trial"
	"github.com/tilecast/tilecast/internal/terminal"
	"github.com/tilecast/tilecast/proto/ctlpb"
)

type runCommand struct {
	Game      string  `arg:"" help:"A game file or an archive of one: an MRP package, a ROM, or a file whose parameters name a program."`
	Seconds   seconds `default:"30" help:"Game time to play."`
	Keys      string  `default:"random:1" help:"random:SEED, explore:SEED, or a file of lines 'MS down KEY', 'MS up KEY', 'MS tap X Y' and 'MS swipe X Y X Y'."`
	Purchases string  `default:"decline" enum:"decline,accept" help:"The answer, after 1 s, when the game charges: decline, or accept for a test payment."`
	Replay    string  `placeholder:"FILE" help:"Replay the recording of a crash, in place of --seconds, --keys and --purchases."`
	PNG       string  `placeholder:"FILE" help:"Write the last picture."`
	Frames    string  `placeholder:"FILE" help:"Write every flush: a uint32 time in ms and RGB565 pixels, little-endian."`
	Log       bool    `help:"Print the game's own debug output on standard error."`
	JSON      bool    `help:"Print the result as one JSON object."`
	runtimeFlags
}

type runReport struct {
	Outcome        trial.Outcome    `json:"outcome"`
	Error          string           `json:"error"`
	Width          int              `json:"width"`
	Height         int              `json:"height"`
	Frames         int              `json:"frames"`
	DistinctFrames int              `json:"distinct_frames"`
	LastChangeMS   int64            `json:"last_change_ms"`
	PayloadBytes   int              `json:"payload_bytes"`
	Exact          bool             `json:"exact"`
	EmulateCPUMS   float64          `json:"emulate_cpu_ms"`
	EncodeCPUMS    float64          `json:"encode_cpu_ms"`
	Purchases      []purchaseReport `json:"purchases"`
	Refusals       int              `json:"refusals"`
}

type purchaseReport struct {
	AtMS     int64          `json:"at_ms"`
	Kind     emu.ChargeKind `json:"kind"`
	PriceFen int            `json:"price_fen"`
	Text     string         `json:"text"`
	Result   string         `json:"result"`
}

func reportPurchases(purchases []trial.Purchase) []purchaseReport {
	reports := []purchaseReport{}
	for _, p := range purchases {
		report := purchaseReport{p.Time.Milliseconds(), p.Kind, p.Fen, cmp.Or(p.Text, p.Title), "declined"}
		if p.Paid {
			report.Result = "paid"
		}
		reports = append(reports, report)
	}
	return reports
}

func (r runReport) String() string {
	outcome := string(r.Outcome)
	if r.Error != "" {
		outcome += ": " + terminal.Printable(r.Error)
	}
	lines := []string{fmt.Sprintf("outcome  %s\npicture  %dx%d, %d frames (%d distinct), last change at %d ms\n"+
		"stream   %d bytes, exact: %t\ncpu      %.0f ms to emulate, %.0f ms to encode",
		outcome, r.Width, r.Height, r.Frames, r.DistinctFrames, r.LastChangeMS,
		r.PayloadBytes, r.Exact, r.EmulateCPUMS, r.EncodeCPUMS)}
	for _, p := range r.Purchases {
		line := fmt.Sprintf("charge   %s, %d fen, %s at %d ms %s", p.Kind, p.PriceFen, p.Result, p.AtMS, terminal.Printable(p.Text))
		lines = append(lines, strings.TrimSpace(line))
	}
	if r.Refusals > 0 {
		lines = append(lines, fmt.Sprintf("refusals %d, of a download or the network", r.Refusals))
	}
	return strings.Join(lines, "\n")
}

func (c *runCommand) Run(ctx context.Context, con console) error {
	games, stop, err := c.openForFiles()
	if err != nil {
		return err
	}
	defer stop()
	keys, err := loadKeys(c.Keys)
	if err != nil {
		return err
	}
	if err := cmp.Or(validateOutputPath("--png", c.PNG), validateOutputPath("--frames", c.Frames)); err != nil {
		return err
	}
	if filepath.Ext(c.Game) == ".recording" {
		return fmt.Errorf("%s is a recording; name its game's file, and give it as --replay", c.Game)
	}
	game, err := runtimes.ReadOne(c.Game)
	if err != nil {
		return err
	}
	for _, note := range game.Notes {
		con.warn("%s", terminal.Printable(note))
	}
	config := trial.Config{Duration: c.Seconds.duration(), Keys: keys, Pay: c.Purchases == "accept", Observe: func(event emu.Event) {
		if line, isLog := event.(emu.Log); isLog && c.Log {
			fmt.Fprintf(con.err, "%q\n", line.Text)
		}
	}}
	if config.Recording, err = loadRecording(c.Replay); err != nil {
		return err
	}
	result, err := games.Measure(ctx, game.Package, config, c.Frames)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Game, err)
	}
	if err := writePNG(c.PNG, result.Picture); err != nil {
		return err
	}

	if config.Recording != nil && result.Outcome != trial.Fault {
		con.warn("the replay did not crash, where the game did: %s", terminal.Printable(config.Recording.GetFault()))
	}
	if result.FramesLeftOut > 0 {
		con.warn("--frames: the picture changed its size, so the first %d frames are left out", result.FramesLeftOut)
	}
	report := runReport{
		Outcome:        result.Outcome,
		Width:          result.Picture.Width,
		Height:         result.Picture.Height,
		Frames:         result.Frames,
		DistinctFrames: result.DistinctFrames,
		LastChangeMS:   result.LastChange.Milliseconds(),
		PayloadBytes:   result.PayloadBytes,
		Exact:          result.Exact,
		EmulateCPUMS:   milliseconds(result.EmulateCPU),
		EncodeCPUMS:    milliseconds(result.EncodeCPU),
		Purchases:      reportPurchases(result.Purchases),
		Refusals:       result.Refusals(),
	}
	if result.Fault != nil {
		report.Error = result.Fault.Error()
	}
	return con.report(report, c.JSON)
}

// loadRecording returns nil for no path.
func loadRecording(path string) (*ctlpb.Recording, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--replay: %w", err)
	}
	recording, err := ctlpb.DecodeRecording(file)
	if err != nil {
		return nil, fmt.Errorf("--replay: %s: %w", path, err)
	}
	return recording, nil
}

// validateOutputPath finds the usual mistakes before any game is played, which may take minutes.
func validateOutputPath(flag, path string) error {
	switch _, err := os.Stat(filepath.Dir(path)); {
	case path == "":
	case runtimes.Formats().IsGameName(filepath.ToSlash(path)): // `--html *.mrp` would overwrite the first game.
		return fmt.Errorf("%s: %s is the name of a game; name the file to write", flag, path)
	case isFolder(path):
		return fmt.Errorf("%s: %s is a folder; name the file to write", flag, path)
	case err != nil:
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
