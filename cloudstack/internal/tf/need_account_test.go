package tf_test

import (
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestCheckAccountObjectsOnlyToAnAccountThatIsMissing(t *testing.T) {
	config := tf.NewConfig(cty.ObjectVal(map[string]cty.Value{
		"domain_id": cty.StringVal("00000000-0000-4000-8000-000000000001"),
	}))
	check := func(answer acctest.Answer) error {
		m := &tf.Meta{Client: acctest.Stub(t, acctest.Answers{"listAccounts": {answer}})}
		return tf.CheckAccount(t.Context(), m, config, "research", nil)
	}
	require.ErrorIs(t, check(acctest.Success(`{}`)), lookup.ErrMissing)
	require.NoError(t, check(acctest.Refusal(api.CodeForbidden,
		"The API [listAccounts] does not exist or is not available for the account")))
}
