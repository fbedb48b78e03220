package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestPEMAsUsersPasteIt(t *testing.T) {
	certificate, key := acctest.Certificate(t)
	pasted := "subject=example.com\r\n  " + strings.ReplaceAll(certificate, "\n", " \r\n\t")
	assert.Equal(t, certificate, cleanPEM(pasted))
	require.NoError(t, checkPair(pasted, key, time.Now()))

	_, other := acctest.Certificate(t)
	require.ErrorContains(t, checkPair(certificate, other, time.Now()), "does not belong to the first certificate")
	require.ErrorContains(t, checkPair(certificate, key, time.Now().AddDate(0, 0, 2)), "is valid only from")
	require.ErrorContains(t, checkPair(certificate+key, "", time.Now()), "block of type PRIVATE KEY")
	require.ErrorContains(t, checkPair("cert.pem", "", time.Now()), "and not its path")
	assert.Empty(t, keyProblem(key))
	assert.Contains(t, keyProblem(strings.ReplaceAll(key, "PRIVATE", "EC PRIVATE")), "is an ECDSA key")
	assert.Contains(t, keyProblem(certificate), "exactly one private key")
	assert.Contains(t, keyProblem(strings.ReplaceAll(key, "PRIVATE", "ENCRYPTED PRIVATE")), "protected by a password")
}

func TestECDSACertificateIsRefused(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().AddDate(1, 0, 0)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	require.ErrorContains(t, checkPair(string(certificate), "", time.Now()), "has an ECDSA key")
}
