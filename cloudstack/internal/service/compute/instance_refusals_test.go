package compute

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

func TestRefusalsToExpunge(t *testing.T) {
	for text, want := range map[string]bool{
		"Account does not have permission for expunging.": true,
		"Parameter expunge can be passed by Admin only.":  true,
		"Failed to expunge vm":                            false,
	} {
		assert.Equal(t, want, mayNotExpunge(&api.Error{Code: api.CodeInternal, Text: text}), text)
	}
}

func TestHiddenCauseGetsAGuess(t *testing.T) {
	refusal := &api.Error{
		Code: api.CodeInternal, Text: "Internal error executing command, please contact your system administrator",
	}
	require.ErrorContains(t, explainOpaque(refusal, "the name is taken"), "Most likely the name is taken")
	refusal.Text = "Failed to update Instance"
	assert.Same(t, refusal, explainOpaque(refusal, "the name is taken"))
}
