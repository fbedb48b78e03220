package acctest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Certificate returns a new self-signed certificate that is valid for a day, and its private key, both in PEM format.
func Certificate(t testing.TB) (certificate, key string) {
	t.Helper()
	pair, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "example.com"}, NotBefore: time.Now().Add(-time.Hour),
		NotAfter: time.Now().Add(24 * time.Hour),
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, pair.Public(), pair)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(pair)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
}

// UseCertificate gives the variables certificate and private_key a new pair, and returns the key.
func (w *Workdir) UseCertificate() (key string) {
	w.t.Helper()
	certificate, key := Certificate(w.t)
	w.Env = append(w.Env, "TF_VAR_certificate="+certificate, "TF_VAR_private_key="+key)
	return key
}
