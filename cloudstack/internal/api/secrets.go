package api

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"
)

// minSecretLength keeps a very short password from blanking ordinary words, which would also give it away.
const minSecretLength = 4

type secretsKey struct{}

// WithSecrets adds values that no error or log line of a request may show. Each is hidden as it is, without its outer
// spaces, in base64, and escaped as in a URL.
func WithSecrets(ctx context.Context, values ...string) context.Context {
	secrets, _ := ctx.Value(secretsKey{}).([]string)
	return context.WithValue(ctx, secretsKey{}, slices.Concat(secrets, values))
}

// Redact removes from text the values that were given to [WithSecrets].
func Redact(ctx context.Context, text string) string {
	secrets, _ := ctx.Value(secretsKey{}).([]string)
	var spellings []string
	for _, secret := range secrets {
		if trimmed := strings.TrimSpace(secret); len(trimmed) >= minSecretLength {
			for _, spelling := range []string{secret, trimmed, base64.StdEncoding.EncodeToString([]byte(secret))} {
				spellings = append(spellings, spelling, escape(spelling))
			}
		}
	}
	// The longest come first, because one secret may begin with another.
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, spelling := range spellings {
		pairs = append(pairs, spelling, "[redacted]")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
