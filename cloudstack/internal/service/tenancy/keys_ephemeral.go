package tenancy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// UserKeysEphemeral is the ephemeral resource cloudstack_user_keys.
func UserKeysEphemeral() *schema.Resource {
	return tf.DataSource("Reads an API key pair that a user already has. It never makes or changes keys, and they are "+
		"stored in neither the plan nor the state.",
		tf.Schema{
			"user_id": {
				Type: schema.TypeString, Required: true, Description: "ID of the user.",
				ValidateDiagFunc: tf.NonZero(
					tf.UUID("Use the user_id of a cloudstack_account, or the id of a cloudstack_user")),
			},
			"pair": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description: "Name or ID of the pair. It is needed if the user has several, which is possible from " +
					"CloudStack 4.23 on.",
			},
			"api_key":    {Type: schema.TypeString, Computed: true, Sensitive: true, Description: "The API key."},
			"secret_key": {Type: schema.TypeString, Computed: true, Sensitive: true, Description: "The secret key."},
		}, openKeys)
}

func openKeys(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	userID, wanted := tf.Get[string](d, "user_id"), tf.Get[string](d, "pair")
	if _, err := users.Get(ctx, m.Client, userID); api.IsNotFound(err, userID) {
		return fmt.Errorf("user_id: %w", err)
	}
	pairs, _, err := pairsOf(ctx, m.Client, userID)
	if err != nil {
		return err
	}
	if len(pairs) == 0 {
		return errors.New("the user has no API keys. Generate a pair in CloudStack first")
	}
	names := namePairs(pairs)
	pairs = slices.DeleteFunc(pairs, func(pair *keyPair) bool {
		return wanted != "" && !lookup.Ref{ID: pair.ID, Name: pair.Name}.Is(wanted)
	})
	if len(pairs) != 1 {
		return fmt.Errorf("%d of the user's key pairs match. Set pair to the name or the ID of one of these: %s",
			len(pairs), names)
	}
	d.SetId(pairs[0].ID)
	return tf.Set(d, tf.Values{"api_key": pairs[0].APIKey, "secret_key": pairs[0].SecretKey})
}
