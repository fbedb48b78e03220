package interval

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // The machine that runs the provider may have no database of time zones.
)

var (
	// abbreviations and offsets are the names that the server knows beside those of the IANA database.
	abbreviations = strings.Fields("ACT AET AGT ART AST BET BST CAT CNT CST CTT EAT ECT IET IST JST MIT NET NST " +
		"PLT PNT PRT PST SST VST")
	offset = regexp.MustCompile(`^GMT[+-]([01]\d|2[0-3]):[0-5]\d$`)
)

// ZoneProblem refuses a name that is not in the IANA database. The server would take it for GMT.
func ZoneProblem(name string) string {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return fmt.Sprintf("must be the name of a time zone, such as UTC or Europe/Berlin, not %q. "+
			"Letter case and spaces count", name)
	}
	return ""
}

func serverZoneProblem(name string) string {
	if slices.Contains(abbreviations, name) || offset.MatchString(name) {
		return ""
	}
	return ZoneProblem(name)
}

// CheckZoneKept fails if the server has put another time zone in place of the one that was sent.
func CheckZoneKept(sent, kept string) error {
	if sent == kept {
		return nil
	}
	return fmt.Errorf("the server does not know the timezone %q, and uses %s in its place. Choose another name",
		sent, kept)
}
