package datasource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func (s *search[T]) tooMany(found []candidate[T]) error {
	difference := ""
	if keys := s.differingKeys(found); len(keys) > 0 {
		difference = "They differ in " + tf.Enumerate(keys) + ". "
	}
	return fmt.Errorf("the search found %d matches for the %s%s: %s. %sAdd conditions until only one matches, "+
		"or set most_recent = true to take the newest",
		len(found), s.source.Kind.Noun, s.describe(), tf.EnumerateBy(found, s.label), difference)
}

// differingKeys returns the arguments that can tell some of the rows apart.
func (s *search[T]) differingKeys(rows []candidate[T]) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.source.Keys)), func(key string) bool {
		first := s.text(rows[0], key)
		return !slices.ContainsFunc(rows, func(row candidate[T]) bool { return s.text(row, key) != first })
	})
}

// noMatch names the search, the rows that come closest to it, and what they have instead.
func (s *search[T]) noMatch(ctx context.Context, rows []candidate[T]) error {
	sentences := []string{"the search found no " + s.source.Kind.Noun + s.describe()}
	if hint := s.projectHint(ctx); hint != "" {
		sentences = append(sentences, hint)
	} else if len(rows) == 0 {
		sentences = append(sentences, "The list that was searched is empty for your account")
	} else {
		sentences = append(sentences, s.suggest(rows)...)
	}
	sentences = slices.DeleteFunc(append(sentences, s.source.IfMissing), func(text string) bool { return text == "" })
	return errors.New(strings.Join(sentences, ". "))
}

// suggest returns a sentence that lists the most similar rows, and the hint for the first of them.
func (s *search[T]) suggest(rows []candidate[T]) []string {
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
			if name := NormalName(c.name); name != "name" && name != "id" && s.fields.attributes[name] != "" {
				labels[i] += fmt.Sprintf(" [%s %q]", c.name, clip(s.text(row, c.name)))
			}
		}
	}
	return []string{"The most similar ones are " + tf.Enumerate(labels), s.hint(nearest[0])}
}

// explainEmptyList warns if a common mistake is all that keeps a row out of a list. An empty list is no error.
func (s *search[T]) explainEmptyList(ctx context.Context, rows []candidate[T]) {
	summary := "The search found no " + s.source.Kind.Noun + s.describe()
	for _, row := range rows {
		if hint := s.hint(row); hint != "" && len(s.unmet(row)) == 1 {
			tf.Warn(ctx, summary, "%s nearly matches. %s.", s.label(row), hint)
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

// hint names the mistake that keeps a row from matching, if it is a common one.
func (s *search[T]) hint(row candidate[T]) string {
	for _, c := range s.unmet(row) {
		text := s.text(row, c.name)
		switch {
		case c.pattern != nil && strings.Contains(text, c.value):
			return fmt.Sprintf("A filter's value is a regular expression. To match that text, write %q",
				regexp.QuoteMeta(c.value))
		case strings.EqualFold(strings.TrimSpace(text), strings.TrimSpace(c.value)):
			return "Capital letters and spaces must match too"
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
	for name := range s.source.options(false) {
		if tf.ConfigOf(s.d).Given(name) {
			parts = append(parts, fmt.Sprintf("%s = %v", name, s.d.Get(name)))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	slices.Sort(parts)
	return " with " + strings.Join(parts, " and ")
}

// label names a candidate, with the owner or parent and the zone that tell objects of one name apart.
func (s *search[T]) label(c candidate[T]) string {
	label := fmt.Sprintf("%q", c.name)
	ownerName := s.text(c, "domain")
	if kind := s.source.Kind; kind.Owned {
		ownerName = cmp.Or(s.text(c, "project"), s.text(c, "account"), ownerName)
	} else if kind.ParentParam != "" {
		ownerName = cmp.Or(s.text(c, strings.TrimSuffix(kind.ParentParam, "id")+"name"), ownerName)
	}
	if ownerName != "" {
		label += " of " + ownerName
	}
	if zone := s.text(c, "zonename"); zone != "" && zone != ownerName {
		label += " in " + zone
	}
	return fmt.Sprintf("%s (%s)", label, c.id)
}
