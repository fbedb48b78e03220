package tenancy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const maxKeyDescription = 1024

// revokedPrefix marks the random keys that overwrite a revoked pair on servers that cannot delete keys.
const revokedPrefix = "revoked-"

// keyPair is decoded here because cloudstack-go knows only the reply of servers before 4.23.
type keyPair struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	UserID      string `json:"userid"`
	APIKey      string `json:"apikey"`
	SecretKey   string `json:"secretkey"`
}

var keyPairs = api.ListerOf[keyPair](kinds.APIKeyPair)

// UserKeys is the cloudstack_user_keys resource.
func UserKeys() *schema.Resource {
	return tf.Resource{
		Description: "An API key pair of a user. The keys are stored in the state. Destroying the resource revokes " +
			"them.\n\nFrom CloudStack 4.23 on, a user can have many pairs, and this resource adds one. On older " +
			"servers a user has only one pair. There, creating the resource fails if the user already has a pair, " +
			"unless you set `replace_existing`. To revoke a pair there, the provider overwrites it with random keys.",
		Kind: kinds.APIKeyPair, Needs: []tf.Need{{Path: "user_id", Kind: kinds.User}},
		Since: map[string]api.Release{"name": "4.23", "description": "4.23"},
		Schema: tf.Schema{
			"user_id": {
				Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the user.",
				ValidateDiagFunc: tf.NonZero(
					tf.UUID("Use the user_id of a cloudstack_account, or the id of a cloudstack_user")),
			},
			"name": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.AfterCreation,
				Description: "Name of the pair." + labelIsKept,
			},
			"description": {
				Type: schema.TypeString, Optional: true, ForceNew: true,
				ValidateDiagFunc: tf.Text(maxKeyDescription), DiffSuppressFunc: tf.AfterCreation,
				Description: "Says what the pair is used for." + labelIsKept,
			},
			"replace_existing": {
				Type: schema.TypeBool, Optional: true, ForceNew: true, DiffSuppressFunc: tf.AfterCreation,
				Description: "If true, on a server before CloudStack 4.23, the new pair replaces the pair that the " +
					"user has, which then stops working. Later servers keep both. It is used only at creation.",
			},
			"api_key":    {Type: schema.TypeString, Computed: true, Sensitive: true, Description: "The API key."},
			"secret_key": {Type: schema.TypeString, Computed: true, Sensitive: true, Description: "The secret key."},
		},
		Create: createKeys, Read: readKeys, Delete: deleteKeys,
		Import: tf.ImportBy(keysForms, importKeys), Plan: planKeys, Timeout: timeout,
		List: tf.Listing{Unlisted: "Adopting every key pair would copy all secret keys into the state."},
	}.Build()
}

const labelIsKept = " CloudStack cannot change it, so an existing pair keeps it and the plan shows a warning."

// planKeys explains why a new label changes nothing. Replacing the pair for it would revoke keys that are in use.
func planKeys(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	for _, key := range []string{"name", "description"} {
		written, stored := tf.ConfigOf(d).String(key), tf.StateOf(d).String(key)
		if d.Id() != "" && written != "" && written != stored && !tf.Changing(d, "user_id") {
			tf.Warn(ctx, "The API key pair keeps its "+key, "CloudStack cannot change it, so it stays %q. "+
				"To get a pair with the new %s, use -replace, which revokes the present keys.", stored, key)
		}
	}
	return nil
}

// pairsOf returns the user's pairs, and whether the server allows several. Before 4.23 it allows one, which is given
// the user's ID here.
func pairsOf(ctx context.Context, c *api.Client, userID string) (pairs []*keyPair, several bool, err error) {
	pairs, err = keyPairs.List(ctx, c, api.Params{"userid": userID})
	if !api.IsUnknownCommand(err) {
		return pairs, true, err
	}
	request := api.Build(api.SDK.User.GetUserKeys, api.SDK.User.NewGetUserKeysParams(userID))
	pair, err := api.Query[keyPair](ctx, c, request, "userkeys")
	if err != nil || pair.APIKey == "" || strings.HasPrefix(pair.APIKey, revokedPrefix) {
		return nil, false, err
	}
	pair.ID, pair.UserID = userID, userID
	return []*keyPair{pair}, false, nil
}

func createKeys(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	userID := tf.Get[string](d, "user_id")
	unlock, err := m.Client.Lock(ctx, "the keys of user "+userID)
	if err != nil {
		return err
	}
	defer unlock()
	existing, several, err := pairsOf(ctx, m.Client, userID)
	if err != nil {
		return err
	}
	if !several && len(existing) > 0 && !tf.Get[bool](d, "replace_existing") {
		return fmt.Errorf("the user already has API keys, and on this server new ones would replace them. "+
			"To keep them, import this resource with the ID %s. To replace them, set replace_existing = true", userID)
	}
	labels := api.Params{"name": tf.Get[string](d, "name"), "description": tf.Get[string](d, "description")}
	request := api.Build(api.SDK.User.RegisterUserKeys, api.SDK.User.NewRegisterUserKeysParams(userID)).
		With(api.WithoutEmpty(labels))
	var pair *keyPair
	if several {
		pair, err = tf.Create(ctx, d, m, api.Creation[keyPair]{
			Kind: keyPairs, Request: request, Key: "userkeys", Async: true,
		})
	} else {
		err = api.FinishOrUndo(ctx, func(ctx context.Context) (err error) {
			pair, err = replacePair(ctx, m.Client, request, userID, existing)
			return err
		}, nil)
	}
	if err != nil {
		return err
	}
	d.SetId(pair.ID)
	return tf.Set(d, tf.Values{"api_key": pair.APIKey, "secret_key": pair.SecretKey})
}

// replacePair registers the only pair of a user. If the reply is lost, a pair that differs from the old one is the new
// one.
func replacePair(
	ctx context.Context, c *api.Client, request api.Request, userID string, before []*keyPair,
) (*keyPair, error) {
	pair, err := api.Call[keyPair](ctx, c, request, "userkeys")
	if err == nil {
		pair.ID = userID
	}
	if api.OutcomeUnknown(err) {
		after, _, _ := pairsOf(ctx, c, userID)
		if len(after) == 1 && (len(before) == 0 || after[0].APIKey != before[0].APIKey) {
			return after[0], nil
		}
	}
	return pair, err
}

// managedPair returns the resource's pair. A pair from before 4.23 has its user's ID in the state. It is recognised by
// its API key, also after an upgrade of the server has given it an ID of its own.
func managedPair(ctx context.Context, d *schema.ResourceData, c *api.Client) (*keyPair, error) {
	if d.Id() != tf.Get[string](d, "user_id") {
		pairs, err := keyPairs.List(ctx, c, api.Params{"keypairid": d.Id()})
		if keyPairs.SaysGone(err, d.Id()) || err == nil && len(pairs) == 0 {
			return nil, tf.ErrGone
		}
		if err != nil {
			return nil, err
		}
		return pairs[0], nil
	}
	if _, err := users.Get(ctx, c, d.Id()); err != nil {
		return nil, err
	}
	pairs, _, err := pairsOf(ctx, c, d.Id())
	if err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		if pair.APIKey == tf.Get[string](d, "api_key") {
			return pair, nil
		}
	}
	return nil, tf.ErrGone
}

func readKeys(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	pair, err := managedPair(ctx, d, m.Client)
	if err != nil {
		return err
	}
	d.SetId(pair.ID)
	return tf.Set(d, tf.Values{
		"user_id": pair.UserID, "name": pair.Name, "description": pair.Description, "api_key": pair.APIKey,
		"secret_key": pair.SecretKey,
	})
}

func deleteKeys(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	pair, err := managedPair(ctx, d, m.Client)
	if err != nil {
		return err
	}
	if pair.ID != pair.UserID {
		return m.Client.Exec(ctx, api.Command("deleteUserKeys", api.Params{"keypairid": pair.ID}))
	}
	p := api.SDK.User.NewUpdateUserParams(pair.UserID)
	secret := rand.Text() + rand.Text()
	p.SetUserapikey(revokedPrefix + rand.Text())
	p.SetUsersecretkey(secret)
	return m.Client.Exec(api.WithSecrets(ctx, secret), api.Build(api.SDK.User.UpdateUser, p).Repeatable())
}

const keysForms = "the ID of a key pair and, for a user with one pair, the user's ID, NAME or DOMAIN/NAME"

func importKeys(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	c := m.Client
	id, err := lookup.ID(ctx, c, kinds.User, d.Id(), nil)
	if err != nil {
		return err
	}
	d.SetId(id)
	if _, err := users.Get(ctx, c, id); api.IsNotFound(err, id) {
		return nil // It is no user, so Read tries it as a pair.
	} else if err != nil {
		return err
	}
	pairs, _, err := pairsOf(ctx, c, id)
	switch {
	case err != nil:
		return err
	case len(pairs) == 0:
		return errors.New("the user has no API keys")
	case len(pairs) > 1:
		return fmt.Errorf("the user has several pairs: %s", namePairs(pairs))
	}
	d.SetId(pairs[0].ID)
	return tf.Set(d, tf.Values{"user_id": id, "api_key": pairs[0].APIKey})
}

func namePairs(pairs []*keyPair) string {
	return tf.EnumerateBy(pairs, func(pair *keyPair) string { return fmt.Sprintf("%q (%s)", pair.Name, pair.ID) })
}
