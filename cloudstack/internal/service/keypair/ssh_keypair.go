// Package keypair manages SSH key pairs.
package keypair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"golang.org/x/crypto/ssh"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/inuse"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const timeout = 15 * time.Minute

// A keyPair has its private key only in the reply that creates it.
type keyPair = cloudstack.CreateSSHKeyPairResponse

var (
	keyPairs = api.ListerOf[keyPair](kinds.KeyPair)

	users = inuse.Guard[keyPair]{
		Lister: keyPairs, Loss: "would keep the old key and not get the new one",
		Name: func(k *keyPair) string { return k.Name }, Affects: lacksNewKey,
	}
)

// SSHKeyPair is the cloudstack_ssh_keypair resource. Its ID is its name.
func SSHKeyPair() *schema.Resource {
	return tf.Resource{
		Description: "An SSH key pair for instances. Its `id` is its name. If you leave out `public_key`, CloudStack " +
			"generates an RSA key, and the private key is stored in the state.\n\n" +
			"An instance keeps the key that it was given. To change the key of a pair that instances use, also give " +
			"the pair a new `name`. The instances that refer to the pair then get the new key. A plan that changes " +
			"such a key under the same name is refused.",
		Kind: kinds.KeyPair, Needs: []tf.Need{tf.ProjectNeed},
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description:      "Name of the key pair. It must be unique in the account or project.",
			},
			"public_key": {
				Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Check(publicKeyProblem),
				DiffSuppressFunc: func(_, _, planned string, d *schema.ResourceData) bool {
					return d.Id() != "" && fingerprintOf(planned) == tf.Get[string](tf.Old(d), "fingerprint")
				},
				Description: "An RSA, ECDSA or Ed25519 public key in the format of OpenSSH. No other key pair of the " +
					"account or project may have the same key. Keys are compared by fingerprint, so a new comment " +
					"or line end is no change. It is empty after an import, because CloudStack never returns it.",
			},
			"private_key": {
				Type: schema.TypeString, Computed: true, Sensitive: true,
				Description: "The generated private key, in PEM format. It is empty if you set `public_key`, " +
					"and after an import.",
			},
			"fingerprint": tf.ComputedText("MD5 fingerprint of the public key."),
			"keypair_id":  tf.ComputedText("UUID of the key pair."),
		}),
		Create: createKeyPair, Read: readKeyPair, Delete: deleteKeyPair, Import: importKeyPair,
		Plan: users.Plan, Timeout: timeout,
		Identity: "keypair_id",
	}.Build()
}

// lacksNewKey reports whether the instance names the old key pair, and was not given the configured key.
func lacksNewKey(config tf.Config, old *keyPair, instance *cloudstack.VirtualMachine) bool {
	if !slices.ContainsFunc(tf.SplitList(instance.Keypairs), lookup.Ref{Name: old.Name}.Is) {
		return false
	}
	wanted, given := fingerprintOf(config.String("public_key")), instance.Details["SSH.PublicKey"]
	if given == "" { // The operator can hide this detail.
		return wanted != old.Fingerprint
	}
	isWanted := func(key string) bool { return fingerprintOf(key) == wanted }
	return wanted == "" || !slices.ContainsFunc(strings.Split(given, "\n"), isWanted)
}

func createKeyPair(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	if publicKey := tf.Get[string](d, "public_key"); publicKey != "" {
		key, err := parsePublicKey(publicKey)
		if err != nil {
			return fmt.Errorf("public_key %w", err)
		}
		return register(ctx, d, m, owner, key, "")
	}
	p := api.SDK.SSH.NewCreateSSHKeyPairParams(tf.Get[string](d, "name"))
	k, err := tf.Create(ctx, d, m, api.Creation[keyPair]{
		Kind: keyPairs, Request: api.Build(api.SDK.SSH.CreateSSHKeyPair, p).With(owner.Params()), Key: "keypair",
	})
	if err != nil {
		return err
	}
	if err := saveKeyPair(d, k, owner); err != nil || k.Privatekey != "" {
		return err
	}
	// The private key was in a reply that got lost. Asking again could lose it again, so the key is made here.
	public, private, err := generateKey()
	if err != nil {
		return err
	}
	if err := deleteKeyPair(ctx, d, m); err != nil {
		// If the reply to the delete is lost too, its second try is refused.
		if _, missing := findKeyPair(ctx, d, m); !errors.Is(missing, tf.ErrGone) {
			return fmt.Errorf("the reply with the private key was lost, and the key pair could not be replaced: %w",
				err)
		}
	}
	return register(ctx, d, m, owner, public, private)
}

func register(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, owner tf.Owner, public ssh.PublicKey, private string,
) error {
	p := api.SDK.SSH.NewRegisterSSHKeyPairParams(tf.Get[string](d, "name"), bareKey(public))
	k, err := tf.Create(ctx, d, m, api.Creation[keyPair]{
		Kind: keyPairs, Request: api.Build(api.SDK.SSH.RegisterSSHKeyPair, p).With(owner.Params()), Key: "keypair",
		Matches: func(k *keyPair) bool { return k.Fingerprint == ssh.FingerprintLegacyMD5(public) },
	})
	if err != nil {
		return err
	}
	k.Privatekey = private
	return saveKeyPair(d, k, owner)
}

func saveKeyPair(d *schema.ResourceData, k *keyPair, owner tf.Owner) error {
	d.SetId(tf.Get[string](d, "name"))
	return tf.Set(d, tf.Values{
		"keypair_id": k.Id, "fingerprint": k.Fingerprint, "private_key": k.Privatekey, "project_id": owner.ProjectID,
	})
}

// findKeyPair looks by UUID, which works in any scope, and then by name where the key pair was last seen. That is never
// the provider's project, which may have changed since.
func findKeyPair(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*keyPair, error) {
	projectID, uuid := tf.Get[string](d, "project_id"), tf.Get[string](d, "keypair_id")
	if uuid != "" {
		if k, err := keyPairs.GetIn(ctx, m.Client, uuid, projectID); !api.IsNotFound(err, uuid) {
			return k, err
		}
	}
	if project := cmp.Or(projectID, tf.Get[string](d, "project")); project != "" {
		var err error
		if projectID, err = lookup.ID(ctx, m.Client, kinds.Project, project, nil); err != nil {
			return nil, err
		}
	}
	rows, err := keyPairs.List(ctx, m.Client, tf.InProject(projectID).With(api.Params{"name": d.Id()}))
	if err != nil && !keyPairs.SaysGone(err, d.Id()) {
		return nil, err
	}
	for _, k := range rows {
		if strings.EqualFold(k.Name, d.Id()) {
			return k, nil
		}
	}
	return nil, tf.ErrGone
}

func readKeyPair(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	k, err := findKeyPair(ctx, d, m)
	if err != nil {
		return err
	}
	values := tf.Values{"name": k.Name, "fingerprint": k.Fingerprint, "keypair_id": k.Id}
	if k.Fingerprint != tf.Get[string](d, "fingerprint") {
		if tf.Get[string](d, "private_key") != "" {
			tf.Warn(ctx, "Key pair replaced outside Terraform",
				"The key pair %q now holds another key, so private_key is empty. Use -replace to generate a new one.",
				k.Name)
		}
		values["public_key"], values["private_key"] = "", ""
	}
	return tf.Set(d, tf.Merge(values, tf.FlattenProject(d, k.Projectid, k.Project)))
}

func deleteKeyPair(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	k, err := findKeyPair(ctx, d, m)
	if err != nil {
		return err
	}
	// The command takes a name, which means something only together with the owner.
	p := api.SDK.SSH.NewDeleteSSHKeyPairParams(k.Name)
	if k.Projectid != "" {
		p.SetProjectid(k.Projectid)
	} else {
		p.SetAccount(k.Account)
		p.SetDomainid(k.Domainid)
	}
	err = m.Client.Exec(ctx, api.Build(api.SDK.SSH.DeleteSSHKeyPair, p).Repeatable())
	if api.Refused(err, api.CodeInvalid, "' does not exist for account") {
		return nil // An earlier try, whose reply was lost, has deleted it.
	}
	return err
}

func importKeyPair(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.KeyPair)(ctx, d, m); err != nil {
		return err
	}
	k, err := tf.Fetch(ctx, d, m, keyPairs)
	if err != nil {
		return err
	}
	d.SetId(k.Name)
	return tf.Set(d, tf.Values{"keypair_id": k.Id, "fingerprint": k.Fingerprint})
}

// SSHKeyPairSource is the cloudstack_ssh_keypair data source.
func SSHKeyPairSource() *schema.Resource {
	return datasource.Source[cloudstack.SSHKeyPair]{
		Kind: api.ListerOf[cloudstack.SSHKeyPair](kinds.KeyPair),
		Attributes: tf.Schema{
			"name":        tf.ComputedText("Name of the key pair. Instances refer to it by this name."),
			"fingerprint": tf.ComputedText("MD5 fingerprint of the public key."),
			"project_id":  tf.ComputedText("ID of the project."),
		},
		Flatten: func(k *cloudstack.SSHKeyPair) tf.Values {
			return tf.Values{"id": k.Id, "name": k.Name, "fingerprint": k.Fingerprint, "project_id": k.Projectid}
		},
		Keys: map[string]string{"name": "name", "fingerprint": "fingerprint"},
	}.Singular("Finds one SSH key pair. CloudStack returns neither its public key nor its private key.")
}
