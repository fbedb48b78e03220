package configuration

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A scope is a kind of object that can have values of its own. The zero scope is the global one.
type scope struct {
	// name is the server's word for the scope.
	name, argument, parameter string
	kind                      api.Kind
}

var scopes = []scope{
	{"zone", "zone_id", "zoneid", kinds.Zone},
	{"cluster", "cluster_id", "clusterid", kinds.Cluster},
	{"storagepool", "store_id", "storageid", kinds.StoragePool},
	{"imagestore", "image_store_uuid", "imagestoreuuid", kinds.ImageStore},
	{"domain", "domain_id", "domainid", kinds.Domain},
	{"account", "account_id", "accountid", kinds.Account},
}

func scopeSchema(forceNew bool) tf.Schema {
	arguments := tf.Schema{}
	for _, s := range scopes {
		arguments[s.argument] = &schema.Schema{
			Type: schema.TypeString, Optional: true, ForceNew: forceNew,
			ValidateDiagFunc: tf.UUID("Use the id of a resource or a data source"),
			Description:      "ID of the " + s.kind.Noun + " that the value is for.",
		}
	}
	return arguments
}

func scopeNeeds() (needs []tf.Need) {
	for _, s := range scopes {
		needs = append(needs, tf.Need{Path: s.argument, Kind: s.kind})
	}
	return needs
}

func checkOneScope(config tf.Config) error {
	var given []string
	for _, s := range scopes {
		if config.Given(s.argument) {
			given = append(given, s.argument)
		}
	}
	if len(given) > 1 {
		return fmt.Errorf("a value has one scope, but %s are set. Keep one of them", strings.Join(given, " and "))
	}
	return nil
}

// A key names one setting in one scope.
type key struct {
	name     string
	scope    scope
	objectID string
}

// expandKey reads a configuration or a state. objectID is "" if the scope's argument is not known yet.
func expandKey(values tf.Config) key {
	k := key{name: strings.TrimSpace(values.String("name"))}
	for _, s := range scopes {
		if values.Given(s.argument) {
			k.scope, k.objectID = s, values.String(s.argument)
		}
	}
	return k
}

func keyOf(d tf.Getter) key {
	k := key{name: strings.TrimSpace(tf.Get[string](d, "name"))}
	for _, s := range scopes {
		if id := tf.Get[string](d, s.argument); id != "" {
			k.scope, k.objectID = s, id
		}
	}
	return k
}

func (k key) global() bool { return k.scope.name == "" }

// String returns the ID of the resource, which also imports it.
func (k key) String() string {
	if k.global() {
		return k.name
	}
	return k.scope.name + "/" + k.objectID + "/" + k.name
}

func (k key) params() api.Params {
	if k.global() {
		return api.Params{}
	}
	return api.Params{k.scope.parameter: k.objectID}
}

// checkObject returns [tf.ErrGone] if the scope's object is deleted. The server goes on listing settings for it.
func (k key) checkObject(ctx context.Context, c *api.Client) error {
	if k.global() {
		return nil
	}
	_, err := api.ListerOf[lookup.Row](k.scope.kind).Get(ctx, c, k.objectID)
	if api.IsNotFound(err, k.objectID) {
		return fmt.Errorf("%s: %w: %w", k.scope.argument, err, tf.ErrGone)
	}
	return err
}

// parseKey reads NAME or SCOPE/OBJECT/NAME, where the object is anything that its own type imports by.
func parseKey(ctx context.Context, c *api.Client, id string) (key, error) {
	word, rest, scoped := strings.Cut(strings.TrimSpace(id), "/")
	if !scoped {
		return key{name: word}, nil
	}
	at := slices.IndexFunc(scopes, func(s scope) bool { return strings.EqualFold(s.name, word) })
	last := strings.LastIndex(rest, "/")
	if at < 0 || last < 0 {
		return key{}, errors.New("it has neither form")
	}
	objectID, err := lookup.ID(ctx, c, scopes[at].kind, rest[:last], nil)
	return key{name: rest[last+1:], scope: scopes[at], objectID: objectID}, err
}
