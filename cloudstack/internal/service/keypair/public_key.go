package keypair

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// maxPublicKey is the longest key that the server takes, in characters.
const maxPublicKey = 5120

var keyTypes = []string{
	ssh.KeyAlgoRSA, ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, "ssh-dss",
}

// parsePublicKey reads the content of a .pub file or, as the server also does, that content in Base64. Its errors are
// worded to follow the attribute's name, and never quote the text, which may be a private key.
func parsePublicKey(text string) (ssh.PublicKey, error) {
	if len(text) > maxPublicKey {
		return nil, fmt.Errorf("has %d characters, and CloudStack takes at most %d. Give one public key", len(text),
			maxPublicKey)
	}
	content := []byte(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")))
	if decoded, err := base64.StdEncoding.DecodeString(string(content)); err == nil {
		content = decoded
	}
	key, _, options, rest, err := ssh.ParseAuthorizedKey(content)
	switch {
	case bytes.Contains(content, []byte("PRIVATE KEY-----")):
		return nil, errors.New("holds a private key. Give the content of the .pub file")
	case err != nil:
		return nil,
			errors.New(`is not an OpenSSH public key. Give the content of a .pub file, such as "ssh-ed25519 AAAA..."`)
	case len(bytes.TrimSpace(rest)) > 0:
		return nil, errors.New("holds more than one line. Give each key a resource of its own")
	case len(options) > 0:
		return nil, errors.New("has options before the key, which CloudStack cannot store. Remove them")
	case !slices.Contains(keyTypes, key.Type()):
		return nil, fmt.Errorf("is of type %s, and CloudStack takes only %s", key.Type(), strings.Join(keyTypes, ", "))
	}
	return key, nil
}

// fingerprintOf returns the fingerprint that the server gives a public key, or "" for text that is none.
func fingerprintOf(text string) string {
	key, err := parsePublicKey(text)
	if err != nil {
		return ""
	}
	return ssh.FingerprintLegacyMD5(key)
}

// bareKey returns a key's type and content, without a comment or a line end.
func bareKey(key ssh.PublicKey) string { return string(bytes.TrimSpace(ssh.MarshalAuthorizedKey(key))) }

func publicKeyProblem(text string) string {
	if _, err := parsePublicKey(text); err != nil {
		return err.Error()
	}
	return ""
}
