package simulator

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold removes what MySQL's default collation ignores: case and accents.
func fold(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

// sameName is SQL equality on text.
func sameName(a, b string) bool {
	return a == b || fold(a) == fold(b)
}

// nameIs applies an optional text filter.
func nameIs(filter *string, value string) bool {
	return filter == nil || sameName(*filter, value)
}

// is applies an optional filter that names a row.
func is[T any](filter, row *T) bool {
	return filter == nil || filter == row
}

// equals applies an optional number or boolean filter.
func equals[T comparable](filter *T, value T) bool {
	return filter == nil || *filter == value
}

// like returns the test for SQL's LIKE %text% on any of several columns. An empty text matches everything.
func like(text string) func(columns ...string) bool {
	if text == "" {
		return func(...string) bool { return true }
	}
	wildcards := strings.NewReplacer(`\\%`, "%", `\\_`, "_", "%", ".*", "_", ".")
	pattern := regexp.MustCompile("(?s)" + wildcards.Replace(regexp.QuoteMeta(fold(text))))
	return func(columns ...string) bool {
		for _, column := range columns {
			if pattern.MatchString(fold(column)) {
				return true
			}
		}
		return false
	}
}

// truncate cuts text to a column's length, as the database layer does without a word.
func truncate(text string, length int) string {
	if utf8.RuneCountInString(text) <= length {
		return text
	}
	return string([]rune(text)[:length])
}

// valueOr returns what an optional value points to, or the fallback.
func valueOr[T any](optional *T, fallback T) T {
	if optional == nil {
		return fallback
	}
	return *optional
}

// assign overwrites a field if the optional parameter was sent.
func assign[T any](field, sent *T) {
	if sent != nil {
		*field = *sent
	}
}

// joined renders rows as one comma-separated value.
func joined[T any](rows []T, render func(T) string) string {
	return strings.Join(each(rows, render), ",")
}
