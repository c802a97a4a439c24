package libretro

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
)

// RegionOption is the option that says which model of NES a game is for, whatever the core. A PAL or Dendy one runs at 50 Hz.
const RegionOption = "region"

// regions has each core's own option for a region.
var regions = map[string]map[string]string{
	"ntsc":  {"nestopia_favored_system": "ntsc", "fceumm_region": "NTSC"},
	"pal":   {"nestopia_favored_system": "pal", "fceumm_region": "PAL"},
	"dendy": {"nestopia_favored_system": "dendy", "fceumm_region": "Dendy"},
}

// SplitOptions parts a game's options into those for its core, and what its region makes the core's defaults.
func SplitOptions(console Console, rom []byte, options map[string]string) (chosen, defaults map[string]string, err error) {
	if console != NES {
		return options, nil, nil
	}
	region, isGiven := options[RegionOption]
	if !isGiven {
		// Cores take NTSC by themselves, unless they know better.
		if region = regionOfHeader(rom); region == "ntsc" {
			region = ""
		}
	}
	if defaults = regions[strings.ToLower(region)]; defaults == nil && isGiven {
		return nil, nil, fmt.Errorf("the option %s cannot be %q; it can be ntsc, pal or dendy", RegionOption, region)
	}
	chosen = maps.Clone(options)
	delete(chosen, RegionOption)
	return chosen, defaults, nil
}

// regionOfHeader is "" if the header does not say, or the game runs on any model.
func regionOfHeader(rom []byte) string {
	switch {
	case len(rom) < 16:
		return ""
	case rom[7]&0x0c == 0x08:
		return [...]string{"ntsc", "pal", "", "dendy"}[rom[12]&3]
	// Old tools wrote their names over the end of the header.
	case rom[7]&0x0c == 0 && rom[9] == 1 && hasAt(rom, 12, "\x00\x00\x00\x00"):
		return "pal"
	}
	return ""
}

var (
	nameTags = regexp.MustCompile(`[(\[（【]([^)\]）】]*)`)
	// regionsByTag has the tags of No-Intro, GoodNES and TOSEC that mean one model.
	regionsByTag = map[string]*regexp.Regexp{
		"ntsc":  regexp.MustCompile(`^(ntsc|usa|us|japan|jp|world|korea|canada|brazil|asia|[juw]|ju|ue|je|jue)$`),
		"pal":   regexp.MustCompile(`^(pal|pal-[ab]|europe|eur|eu|e|australia|france|germany|italy|spain|sweden|netherlands|scandinavia|uk|欧版?)$`),
		"dendy": regexp.MustCompile(`^dendy$`),
	}
)

// RegionOfName returns "pal" or "dendy" for an NES ROM whose header does not say, and whose file's name has such a tag.
func RegionOfName(name string, rom []byte) string {
	if regionOfHeader(rom) != "" {
		return ""
	}
	found := map[string]bool{}
	for _, tags := range nameTags.FindAllStringSubmatch(strings.ToLower(name), -1) {
		for tag := range strings.SplitSeq(tags[1], ",") {
			for region, pattern := range regionsByTag {
				found[region] = found[region] || pattern.MatchString(strings.TrimSpace(tag))
			}
		}
	}
	switch {
	case found["ntsc"]:
	case found["dendy"]:
		return "dendy"
	case found["pal"]:
		return "pal"
	}
	return ""
}
