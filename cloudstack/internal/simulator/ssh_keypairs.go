package simulator

import (
	"crypto/md5" //nolint:gosec // The server's fingerprints are MD5.
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var sshKeyPairFamily = family{
	commands: []command{
		syncCommand("createSSHKeyPair", anyone, createSSHKeyPair),
		syncCommand("registerSSHKeyPair", anyone, registerSSHKeyPair),
		syncCommand("deleteSSHKeyPair", anyone, deleteSSHKeyPair),
		syncCommand("listSSHKeyPairs", anyone, listSSHKeyPairs),
	},
	cleanUp: eraseOwned[*sshKeyPair],
}

var keyType = regexp.MustCompile(`^(ssh-(rsa|dss|ed25519)|ecdsa-sha2-nistp(256|384|521))`)

type sshKeyPairReply struct {
	PrivateKey     string `json:"privatekey,omitempty"`
	ID             string `json:"id"`
	Name           string `json:"name"`
	Fingerprint    string `json:"fingerprint"`
	HasAnnotations bool   `json:"hasannotations"`
	ownerFields
}

func (k *sshKeyPair) reply() sshKeyPairReply {
	r := sshKeyPairReply{ID: k.ID, Name: k.name, Fingerprint: k.fingerprint, ownerFields: k.ownerFields()}
	r.DomainPath = ""
	return r
}

// lenientBase64 decodes as the server does: it skips what is not in either alphabet, and stops at padding.
func lenientBase64(text string) []byte {
	text, _, _ = strings.Cut(strings.NewReplacer("-", "+", "_", "/").Replace(text), "=")
	text = notBase64.ReplaceAllString(text, "")
	decoded, _ := base64.RawStdEncoding.DecodeString(text) // A lone last character is dropped.
	return decoded
}

var notBase64 = regexp.MustCompile(`[^A-Za-z0-9+/]`)

func (s *Server) addKeyPair(o owner, name, publicKey string) *sshKeyPair {
	_, encoded, _ := strings.Cut(publicKey, " ")
	sum := md5.Sum(lenientBase64(encoded)) //nolint:gosec // See the import.
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% x", sum), " ", ":")
	return insert(s, &sshKeyPair{owner: o, name: name, publicKey: publicKey, fingerprint: fingerprint})
}

type sshKeyPairParams struct {
	ownerParams
	Name string `param:",required"`
}

func createSSHKeyPair(c *call, p sshKeyPairParams) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	if c.findKeyPair(o.account, p.Name) != nil {
		return reply{}, invalid("A key pair with name '%s' already exists.", p.Name)
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return reply{}, err
	}
	// OpenSSH's form: the type, the exponent and the modulus, each after its length. A 0 keeps the modulus positive.
	var blob []byte
	exponent, modulus := big.NewInt(int64(key.E)).Bytes(), append([]byte{0}, key.N.Bytes()...)
	for _, part := range [][]byte{[]byte("ssh-rsa"), exponent, modulus} {
		length := uint32(len(part)) //nolint:gosec // At most 257 bytes.
		blob = append(binary.BigEndian.AppendUint32(blob, length), part...)
	}
	r := c.addKeyPair(o, p.Name, "ssh-rsa "+base64.StdEncoding.EncodeToString(blob)).reply()
	private := pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	r.PrivateKey = string(pem.EncodeToMemory(&private))
	return one("keypair", r), nil
}

func registerSSHKeyPair(c *call, p struct {
	sshKeyPairParams
	PublicKey string `param:",required,max=5120"`
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	material := p.PublicKey
	if !strings.Contains(material, " ") {
		material = string(lenientBase64(material))
	}
	words := strings.Split(material, " ")
	switch {
	case c.findKeyPair(o.account, p.Name) != nil:
		return reply{}, invalid("A key pair with name '%s' already exists for this account.", p.Name)
	case len(words) < 2 || !keyType.MatchString(material):
		return reply{}, invalid("Public key is invalid")
	}
	publicKey := words[0] + " " + words[1]
	if first(c, func(k *sshKeyPair) bool { return k.owner == o && k.publicKey == publicKey }) != nil {
		return reply{}, invalid("A key pair with key '%s' already exists for this account.", p.PublicKey)
	}
	return one("keypair", c.addKeyPair(o, p.Name, publicKey).reply()), nil
}

func deleteSSHKeyPair(c *call, p sshKeyPairParams) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	k := c.findKeyPair(o.account, p.Name)
	if k == nil {
		return reply{}, o.lacks("A key pair with name '" + p.Name + "'")
	}
	erase(c, k)
	return success, nil
}

func listSSHKeyPairs(c *call, p struct {
	scopeParams
	ID                *sshKeyPair
	Name, Fingerprint *string
	Keyword           string
}) (reply, error) {
	// An ID does not widen the scope here.
	visible, err := c.scope(p.scopeParams, false)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(k *sshKeyPair) bool {
		return visible(k.account) && nameIs(p.Name, k.name) && nameIs(p.Fingerprint, k.fingerprint) &&
			keyword(k.name, k.fingerprint)
	})
	slices.Reverse(rows)
	return page(c, "sshkeypair", rows, (*sshKeyPair).reply), nil
}
