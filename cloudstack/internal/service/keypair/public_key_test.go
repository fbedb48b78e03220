package keypair

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The fingerprint is the one that a real server gave this key.
const (
	sampleKey         = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFJaYNa/11JBxf/9y/1Qh9QhsY2E1uc3YrIRDawPegOd"
	sampleFingerprint = "b6:45:96:8c:0c:df:74:82:15:53:e9:5b:82:56:fa:0e"
)

func TestPublicKeyAsSaved(t *testing.T) {
	for _, saved := range []string{
		sampleKey, sampleKey + " dev@laptop\n", "\ufeff" + sampleKey + "\r\n",
		"\n  " + strings.Replace(sampleKey, " ", "\t", 1) + " a b\n\n",
		base64.StdEncoding.EncodeToString([]byte(sampleKey)),
	} {
		key, err := parsePublicKey(saved)
		require.NoError(t, err, saved)
		assert.Equal(t, sampleKey, bareKey(key))
		assert.Equal(t, sampleFingerprint, fingerprintOf(saved))
	}
}

func TestPublicKeyRefusals(t *testing.T) {
	for text, problem := range map[string]string{
		"~/.ssh/id_ed25519.pub":        "is not an OpenSSH public key",
		sampleKey[:60]:                 "is not an OpenSSH public key",
		sampleKey + "\n" + sampleKey:   "more than one line",
		`from="10.0.0.1" ` + sampleKey: "has options",
		strings.Repeat("a", 5121):      "at most 5120",
		"-----BEGIN OPENSSH PRIVATE KEY-----\nAAAA\n-----END OPENSSH PRIVATE KEY-----": "holds a private key",
	} {
		_, err := parsePublicKey(text)
		require.ErrorContains(t, err, problem)
		assert.NotContains(t, err.Error(), text)
	}
}

func FuzzParsePublicKey(f *testing.F) {
	f.Add(sampleKey + " comment\r\n")
	f.Add("c3NoLXJzYSA=")
	f.Fuzz(func(t *testing.T, text string) {
		if key, err := parsePublicKey(text); err == nil {
			assert.Equal(t, fingerprintOf(text), fingerprintOf(bareKey(key)))
		}
	})
}
