package keypair

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"golang.org/x/crypto/ssh"
)

const generatedKeyBits = 3072

// generateKey returns a new RSA key, with the private half in the form in which the server gives it.
func generateKey() (public ssh.PublicKey, private string, err error) {
	key, err := rsa.GenerateKey(rand.Reader, generatedKeyBits)
	if err != nil {
		return nil, "", fmt.Errorf("generating an RSA key: %w", err)
	}
	block := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	public, err = ssh.NewPublicKey(&key.PublicKey)
	return public, string(pem.EncodeToMemory(block)), err
}
