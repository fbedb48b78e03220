package tf

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

func (s *search[T]) tooMany(found []candidate[T]) error {
	labels := make([]string, len(found))
	for i, c := range found {
		labels[i] = s.label(c)
	}
	return fmt.Errorf("found %d matches for the %s%s: %s. Narrow the search, or set most_recent = true",
		len(found), s.source.Kind.Noun, s.describe(), Enumerate(labels))
}

// noMatch names the search, the rows that come closest to it, and what they have instead.
func (s *search[T]) noMatch(rows []candidate[T]) error {
	if len(rows) == 0 {
		return fmt.Errorf("found no %s%s. The caller sees none at all in that scope", s.source.Kind.Noun, s.describe())
	}
	nearest := distinct(lookup.Nearest(rows, func(row candidate[T]) (distance int) {
		for _, c := range s.unmet(row) {
			distance += 1 + lookup.Distance(clip(c.value), clip(s.text(row, c.name)))
		}
		return distance
	}))
	labels := make([]string, len(nearest))
	for i, row := range nearest {
		labels[i] = s.label(row)
		for _, c := range s.unmet(row) {
			// Only attributes are shown: a field of the reply may be a secret.
			if name := normalName(c.name); name != "name" && name != "id" && s.fields.attributes[name] != "" {
				labels[i] += fmt.Sprintf(" [%s %q]", c.name, clip(s.text(row, c.name)))
			}
		}
	}
	return fmt.Errorf("found no %s%s. The nearest are %s%s", s.source.Kind.Noun, s.describe(), Enumerate(labels), s.hint(nearest[0]))
}

// warnOfSlip explains an empty list, which is no error, if a common slip is all that keeps a row out of it.
func (s *search[T]) warnOfSlip(ctx context.Context, rows []candidate[T]) {
	for _, row := range rows {
		if hint := s.hint(row); hint != "" && len(s.unmet(row)) == 1 {
			Warn(ctx, "Found no "+s.source.Kind.Noun+s.describe(), "%s nearly matches%s.", s.label(row), hint)
			return
		}
	}
}

func (s *search[T]) unmet(row candidate[T]) []condition {
	return slices.DeleteFunc(slices.Clone(s.conditions), func(c condition) bool {
		matches, _ := c.test(s.values(row, c.name))
		return matches
	})
}

// hint names the slip that keeps a row from matching, if it is a common one.
func (s *search[T]) hint(row candidate[T]) string {
	for _, c := range s.unmet(row) {
		text := s.text(row, c.name)
		switch {
		case c.pattern != nil && strings.Contains(text, c.value):
			return fmt.Sprintf(". A filter's value is a regular expression: to match that text, write %q", regexp.QuoteMeta(c.value))
		case strings.EqualFold(strings.TrimSpace(text), strings.TrimSpace(c.value)):
			return ". Letter case and spaces count"
		}
	}
	return ""
}

// clip bounds the length of a message, and the quadratic cost of a distance.
func clip(text string) string { return fmt.Sprintf("%.100s", text) }

func (s *search[T]) describe() string {
	var parts []string
	for _, c := range s.conditions {
		parts = append(parts, c.String())
	}
	for name := range s.source.Options {
		if ConfigOf(s.d).Given(name) {
			parts = append(parts, fmt.Sprintf("%s = %v", name, s.d.Get(name)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	slices.Sort(parts)
	return " with " + strings.Join(parts, " and ")
}

// label names a candidate, with the parent that tells namesakes apart where it has one.
func (s *search[T]) label(c candidate[T]) string {
	for _, parent := range []string{"gpucardname", "domain", "zonename"} {
		if name := s.text(c, parent); name != "" {
			return fmt.Sprintf("%q of %s (%s)", c.name, name, c.id)
		}
	}
	return fmt.Sprintf("%q (%s)", c.name, c.id)
}
