package catalog

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tilecast/tilecast/catalog/internal/overlap"
	"github.com/tilecast/tilecast/internal/access"
	"github.com/tilecast/tilecast/proto/api"
)

// Before a version becomes current it is reviewed: what will change, and whether that can harm players.

// Consent is embedded in each request that may make another version current.
type Consent struct {
	Confirm bool `query:"confirm" doc:"Goes ahead although the version is harmful."`
	From    int  `query:"from" minimum:"0" doc:"The version that the caller takes for the current one. Another gives 409 conflict."`
}

var errChangedMeanwhile = api.Conflict.Errorf("the game got another version meanwhile; look at it, and try again")

// allows refuses a change that the caller has not seen, or has not agreed to.
func (c Consent) allows(ctx context.Context, change api.VersionChange) error {
	switch {
	case c.From != 0 && c.From != change.From.Version:
		return errChangedMeanwhile
	case len(change.Harms) == 0:
		return nil
	case c.Confirm:
		access.Note(ctx, "confirmed", change.Harms)
		return nil
	}
	var causes []string
	for _, harm := range change.Harms {
		causes = append(causes, explainHarm(harm, change))
	}
	refusal := api.HarmfulVersion.Errorf("nothing was changed, since this version of %q %s; to go on all the same, add confirm=true",
		change.From.Title, strings.Join(causes, ", and "))
	refusal.Change = &change
	return refusal
}

func explainHarm(harm api.Harm, change api.VersionChange) string {
	switch to := change.To; {
	case harm == api.HarmCrashes:
		return fmt.Sprintf("crashes in its trial (%s)", to.Reason)
	case harm == api.HarmNoPicture:
		return "draws nothing in its trial"
	case harm == api.HarmOtherKind:
		return fmt.Sprintf("is of the kind %s, not %s", to.Kind, change.From.Kind)
	case harm == api.HarmDropsFiles:
		return fmt.Sprintf("drops %d of the game's %d resource files", change.Dropped.Count, change.From.Resources)
	case to.OwnTitle != "":
		return fmt.Sprintf("seems to be another game, %q", to.OwnTitle)
	default:
		return "seems to be another game"
	}
}

// isCrash holds for the verdicts of a game that players could not play on.
func isCrash(verdict string) bool {
	return verdict == "fault" || verdict == "unreadable" || verdict == verdictDamaged
}

const verdictNoPicture = "no-picture"

// build is a version with its package, as far as that could be read.
type build struct {
	version
	// files is nil if the store does not give it.
	files *Package
	found Inspection
}

// openBuild does without a package that cannot be read, since another version is the way out of that.
func (c *Catalog) openBuild(ctx context.Context, v version) build {
	p, err := c.open(ctx, v.Package)
	if err != nil {
		return build{version: v}
	}
	// With the main file alone, no emulator is started to check settings. Its error is that of a program's file.
	found, _ := c.inspect(ctx, Package{Main: p.Main}, false)
	return build{v, &p, found}
}

// asBuild describes a candidate that has been examined, as the next of a game's versions unless it is among them.
func (given *candidate) asBuild(versions []version) build {
	v := given.asVersion(len(versions) + 1)
	if i := indexOfPackage(versions, given.digest); i >= 0 {
		v = versions[i]
	}
	if v.Verdict == "" {
		v.Verdict, v.Reason = given.inspection.Verdict, clip(given.inspection.Reason, maxReason)
	}
	return build{v, &given.Package, given.inspection}
}

func (b build) outline(title string) api.VersionOutline {
	return api.VersionOutline{
		Version: b.Version, Title: title, OwnTitle: b.found.Title, Kind: b.kind, Bytes: b.Bytes, Resources: b.Resources,
		Settings: b.Settings, Verdict: b.Verdict, Reason: b.Reason,
	}
}

// isOtherGameThan goes by what the main files say of themselves. It is false where they say too little.
func (b build) isOtherGameThan(other build) bool {
	ours, theirs := b.found, other.found
	switch {
	case b.main == other.main, b.files == nil, other.files == nil:
		return false
	case ours.Identity != "" && theirs.Identity != "":
		// Some makers gave all their games one identity.
		return ours.Identity != theirs.Identity || ours.Title != theirs.Title && ours.Vendor != theirs.Vendor
	default:
		return ours.Saves.Cartridge != nil && theirs.Saves.Cartridge != nil && !overlap.AreRelated(b.files.Main, other.files.Main)
	}
}

// strangeness says whether a build is another kind or game than both the current version and the first.
// So the way back from a wrong pick is never barred.
func (c *Catalog) strangeness(ctx context.Context, next, current build, first version) (harm api.Harm, isStrange bool) {
	isLike := func(b build) bool { return next.kind == b.kind && !next.isOtherGameThan(b) }
	switch {
	case isLike(current), first.Version != current.Version && isLike(c.openBuild(ctx, first)):
		return "", false
	case next.kind != current.kind:
		return api.HarmOtherKind, true
	default:
		return api.HarmOtherGame, true
	}
}

// review compares a build with the game's current version. name is that of its main file, if it was uploaded.
func (c *Catalog) review(ctx context.Context, e entry, versions []version, next build, name string) api.VersionChange {
	current := c.openBuild(ctx, e.current)
	change := api.VersionChange{
		Game: e.ID, From: current.outline(e.Title), MainChanged: next.main != current.main, Harms: []api.Harm{},
		To: next.outline(e.titleWith(next.parameters.Title, versions, current.found.Title, next.found.Title, titleOfFile(name))),
	}
	change.Added, change.Changed, change.Dropped = compareResources(current, next)
	if next.Package == current.Package {
		return change
	}
	if isCrash(next.Verdict) {
		change.Harms = append(change.Harms, api.HarmCrashes)
	}
	if next.Verdict == verdictNoPicture && current.Verdict != verdictNoPicture {
		change.Harms = append(change.Harms, api.HarmNoPicture)
	}
	if harm, isStrange := c.strangeness(ctx, next, current, versions[len(versions)-1]); isStrange {
		change.Harms = append(change.Harms, harm)
	}
	if change.Dropped.Count > 0 {
		change.Harms = append(change.Harms, api.HarmDropsFiles)
	}
	return change
}

// compareResources ignores letter case, as games do. Without both packages it goes by their counts.
func compareResources(before, after build) (added, changed, dropped api.FileNames) {
	added.Names, changed.Names, dropped.Names = []string{}, []string{}, []string{}
	if before.files == nil || after.files == nil {
		added.Count, dropped.Count = max(0, after.Resources-before.Resources), max(0, before.Resources-after.Resources)
		return added, changed, dropped
	}
	note := func(files *api.FileNames, name string) {
		if files.Count++; files.Count <= api.MaxFileNames {
			files.Names = append(files.Names, name)
		}
	}
	old, fresh := byLowerName(before.files.Resources), byLowerName(after.files.Resources)
	for _, name := range slices.Sorted(maps.Keys(after.files.Resources)) {
		if content, had := old[strings.ToLower(name)]; !had {
			note(&added, name)
		} else if !bytes.Equal(content, after.files.Resources[name]) {
			note(&changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before.files.Resources)) {
		if _, stays := fresh[strings.ToLower(name)]; !stays {
			note(&dropped, name)
		}
	}
	return added, changed, dropped
}

func byLowerName(files map[string][]byte) map[string][]byte {
	lowered := make(map[string][]byte, len(files))
	for name, content := range files {
		lowered[strings.ToLower(name)] = content
	}
	return lowered
}

// titleWith is the game's title once a version that brings one is current. Only a title that came from
// the game's files gives way, which own and the versions' parameters list: any other is an operator's.
func (e entry) titleWith(brought string, versions []version, own ...string) string {
	own = append(own, e.listed.Title)
	for _, v := range versions {
		own = append(own, v.parameters.Title)
	}
	cameFromFiles := e.Title == e.ID || slices.ContainsFunc(own, func(title string) bool { return clip(title, maxTitle) == e.Title })
	if title := clip(brought, maxTitle); title != "" && brought != e.current.parameters.Title && cameFromFiles {
		return title
	}
	return e.Title
}
