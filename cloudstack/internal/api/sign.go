package api

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // The protocol fixes the hash.
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"
)

// signatureLifetime leaves five minutes for a fast clock: a strict server refuses more than fifteen.
const signatureLifetime = 10 * time.Minute

// javaSpelling turns Go's query escaping into that of Java's URLEncoder, which the server signs with.
var javaSpelling = strings.NewReplacer("+", "%20", "%2A", "*", "~", "%7E")

// sign returns every parameter of the request as it goes on the wire.
func (c *Client) sign(r Request, now time.Time) Params {
	params := r.params.With(Params{
		"command": r.command, "apiKey": c.config.APIKey, "response": "json",
		"signatureversion": "3", "expires": now.UTC().Add(signatureLifetime).Format(time.RFC3339),
	})
	mac := hmac.New(sha1.New, []byte(c.config.SecretKey))
	mac.Write([]byte(strings.ToLower(encode(params, func(name string) string { return name }))))
	params["signature"] = base64.StdEncoding.EncodeToString(mac.Sum(nil))
	return params
}

// encode joins parameters in key order. Keys are escaped on the wire but not in the signed text.
func encode(params Params, escapeKey func(string) string) string {
	pairs := make([]string, 0, len(params))
	for _, name := range slices.Sorted(maps.Keys(params)) {
		pairs = append(pairs, escapeKey(name)+"="+escape(params[name]))
	}
	return strings.Join(pairs, "&")
}

func escape(value string) string { return javaSpelling.Replace(url.QueryEscape(value)) }
