package certificate

import (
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
	assert.Equal(t, key, cleanPEM("-----BEGIN EC PARAMETERS-----\nBggq\n-----END EC PARAMETERS-----\n"+key))
	require.NoError(t, checkPair(pasted, key, time.Now()))

	_, other := acctest.Certificate(t)
	require.ErrorContains(t, checkPair(certificate, other, time.Now()), "does not belong to the first certificate")
	require.ErrorContains(t, checkPair(certificate, key, time.Now().AddDate(0, 0, 2)), "is valid only from")
	require.ErrorContains(t, checkPair(certificate+key, "", time.Now()), "block of type PRIVATE KEY")
	require.ErrorContains(t, checkPair("cert.pem", "", time.Now()), "and not its path")
	assert.Empty(t, keyProblem(key))
	assert.Contains(t, keyProblem(certificate), "exactly one private key")
	assert.Contains(t, keyProblem(strings.ReplaceAll(key, "PRIVATE", "ENCRYPTED PRIVATE")), "protected by a password")
}
