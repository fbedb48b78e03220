package rules

import (
	"fmt"
	"strconv"
	"strings"
)

// Ports is a range of ports, both ends included.
type Ports struct{ Start, End int }

// AllPorts is the range of every port.
func AllPorts() Ports { return Ports{1, 65535} }

// ParsePorts reads "80" or "8000-8010", with any spaces around the numbers. Its error follows an attribute's name.
func ParsePorts(text string) (Ports, error) {
	first, last, isRange := strings.Cut(text, "-")
	if !isRange {
		last = first
	}
	start, badStart := strconv.ParseUint(strings.TrimSpace(first), 10, 16)
	end, badEnd := strconv.ParseUint(strings.TrimSpace(last), 10, 16)
	switch {
	case badStart != nil || badEnd != nil:
		return Ports{}, fmt.Errorf(`must be one port up to 65535 or one range, such as "80" or "8000-8010", not %q`,
			text)
	case start > end:
		return Ports{}, fmt.Errorf(`must start with the lower port: write "%d-%d", not %q`, end, start, text)
	}
	return Ports{int(start), int(end)}, nil
}

// PortsProblem is [ParsePorts] for a validator: it returns the problem, or "".
func PortsProblem(text string) string {
	if _, err := ParsePorts(text); err != nil {
		return err.Error()
	}
	return ""
}

// String returns the shortest spelling.
func (p Ports) String() string {
	if p.Start == p.End {
		return strconv.Itoa(p.Start)
	}
	return fmt.Sprintf("%d-%d", p.Start, p.End)
}

// Overlaps reports whether the ranges share a port.
func (p Ports) Overlaps(other Ports) bool { return p.Start <= other.End && other.Start <= p.End }
