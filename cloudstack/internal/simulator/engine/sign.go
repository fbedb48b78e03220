package engine

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // The protocol fixes the hash.
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// javaEscapes turns Go's form encoding into the server's.
var javaEscapes = strings.NewReplacer("+", "%20", "~", "%7E", "%2A", "*")

// Sign returns the signature that the server expects for a request.
func Sign(params map[string]string, secretKey string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(params)) {
		if !strings.EqualFold(key, "signature") {
			pairs = append(pairs, key+"="+javaEscapes.Replace(url.QueryEscape(params[key])))
		}
	}
	mac := hmac.New(sha1.New, []byte(secretKey))
	mac.Write([]byte(strings.ToLower(strings.Join(pairs, "&"))))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}
