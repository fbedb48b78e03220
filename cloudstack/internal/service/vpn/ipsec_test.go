package vpn

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPoliciesAreSpelledAsTheServerWants(t *testing.T) {
	for written, want := range map[string]string{
		"aes256-sha256;modp2048":     "aes256-sha256;modp2048",
		" AES256-SHA256 ; MODP2048 ": "aes256-sha256;modp2048",
		"aes256-sha256-curve25519\n": "aes256-sha256;curve25519",
		"aes256-sha256, aes128-sha1": "aes256-sha256,aes128-sha1",
	} {
		assert.Equal(t, want, expandPolicy(written))
		assert.Empty(t, policyProblem(written, false), written)
	}
}

func TestRangesAreComparedAsASet(t *testing.T) {
	assert.Equal(t, "192.168.2.0/24,10.0.0.0/8", expandRanges(" 192.168.2.7/24,\n10.0.0.0/8,"))
	assert.True(t, sameRanges("", "10.0.0.0/8,192.168.2.0/24", "192.168.2.7/24, 10.0.0.0/8", nil))
	assert.False(t, sameRanges("", "10.0.0.0/8,192.168.2.0/24", "10.0.0.0/8", nil))
}

func TestProblemsNameTheirCause(t *testing.T) {
	for _, c := range []struct{ problem, want string }{
		{policyProblem("aes256-sha256", true), `write "aes256-sha256;modp2048"`},
		{policyProblem("aes256gcm-sha256", false), `the cipher "aes256gcm"`},
		{policyProblem("aes256-sha256;ecp256", false), `the group "ecp256"`},
		{policyProblem("aes256", false), "CIPHER-HASH;GROUP"},
		{policyProblem(",", false), "no proposal"},
		{policyProblem("aes256-sha256;modp2048,aes128-sha256;modp2048", true), "at most 30"},
		{rangesProblem("10.0.0.0/8,10.1.0.0/16"), "which overlap"},
		{rangesProblem("10.0.0.1"), `write "10.0.0.1/32"`},
		{rangesProblem("2001:db8::/64"), "IPv4 range"},
		{rangesProblem(strings.Repeat("10.0.0.0/8,", 100_000)), "at most 200"},
		{keyProblem("secret\n"), "trimspace"},
		{keyProblem(`sec"ret`), "double quote"},
		{peerProblem("203.0.113.300"), "IPv4 address or a DNS name"},
		{peerProblem(strings.Repeat("a", 40) + ".example.com"), "at most 40"},
		{clientRangeProblem("10.1.2.1-10.1.2.1"), "at least two"},
		{clientRangeProblem("10.1.2.0/24"), "at least two"},
		{usernameProblem("a b"), "3 to 64"},
		{passwordProblem("secret\n"), "trimspace"},
		{passwordProblem("secret!"), "3 to 32"},
	} {
		assert.Contains(t, c.problem, c.want)
		assert.NotContains(t, c.problem, "secret")
	}
}
