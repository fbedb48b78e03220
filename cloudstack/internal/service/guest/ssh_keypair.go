package guest

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A keyPair has its private key only in the reply that creates it.
type keyPair = cloudstack.CreateSSHKeyPairResponse

var keyPairs = api.ListerOf[keyPair](kinds.KeyPair)

// SSHKeyPair is the cloudstack_ssh_keypair resource. Its ID is its name.
func SSHKeyPair() *schema.Resource {
	return tf.Resource{
		Description: "An SSH key pair for instances. Its `id` is its name. Without `public_key`, CloudStack generates an RSA key, " +
			"and the private half is stored in the state.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description: "Name, unique in the account or project.",
			},
			"public_key": {
				Type: schema.TypeString, Optional: true, ForceNew: true,
				ValidateDiagFunc: tf.Check(func(text string) string {
					if _, err := parsePublicKey(text); err != nil {
						return err.Error()
					}
					return ""
				}),
				DiffSuppressFunc: func(_, _, planned string, d *schema.ResourceData) bool {
					return d.Id() != "" && fingerprintOf(planned) == tf.Get[string](tf.Old(d), "fingerprint")
				},
				Description: "An RSA, ECDSA or Ed25519 public key in OpenSSH's form, unique in the account or project. It is compared by " +
					"fingerprint, so its comment and line end do not matter. An import leaves it empty, since CloudStack never returns it.",
			},
			"private_key": {
				Type: schema.TypeString, Computed: true, Sensitive: true,
				Description: "The generated private key, in PEM. Empty with `public_key`, and after an import.",
			},
			"fingerprint": tf.Computed(schema.TypeString, "MD5 fingerprint of the public key."),
			"keypair_id":  tf.Computed(schema.TypeString, "UUID of the key pair."),
		}),
		Create:  createKeyPair,
		Read:    readKeyPair,
		Delete:  deleteKeyPair,
		Import:  importKeyPair,
		Timeout: timeout,
	}.Build()
}

func createKeyPair(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	projectID, err := m.ProjectID(ctx, d)
	if err != nil {
		return err
	}
	name, publicKey := tf.Get[string](d, "name"), tf.Get[string](d, "public_key")
	request := api.Build(api.SDK.SSH.CreateSSHKeyPair, api.SDK.SSH.NewCreateSSHKeyPairParams(name))
	if publicKey != "" {
		key, err := parsePublicKey(publicKey)
		if err != nil {
			return fmt.Errorf("public_key %w", err)
		}
		request = api.Build(api.SDK.SSH.RegisterSSHKeyPair, api.SDK.SSH.NewRegisterSSHKeyPairParams(name, bareKey(key)))
	}
	k, err := api.Creation[keyPair]{
		Kind: keyPairs, Request: request.With(tf.InProject(projectID)), Key: "keypair", Name: name,
		Filters: tf.InProject(projectID).With(api.Params{"name": name}),
		Matches: func(k *keyPair) bool {
			return k.Name == name && (publicKey == "" || k.Fingerprint == fingerprintOf(publicKey))
		},
		ID: func(k *keyPair) string { return k.Fingerprint },
	}.Run(ctx, m.Client)
	if err != nil {
		return err
	}
	d.SetId(name)
	err = tf.Set(d, tf.Values{"keypair_id": k.Id, "fingerprint": k.Fingerprint, "private_key": k.Privatekey, "project_id": projectID})
	if publicKey == "" && k.Privatekey == "" {
		return fmt.Errorf("the key pair %q was made, but the reply with its private key was lost. Apply again to replace it", name)
	}
	return err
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
				"The key pair %q now holds another key, so private_key is empty. Use -replace to generate a new one.", k.Name)
		}
		values["public_key"], values["private_key"] = "", ""
	}
	return tf.Set(d, tf.Merge(values, tf.FlattenReference(d, "project", lookup.Ref{ID: k.Projectid, Name: k.Project})))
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
	err = m.Client.Exec(ctx, api.Build(api.SDK.SSH.DeleteSSHKeyPair, p))
	if api.Refused(err, api.CodeInvalid, "does not exist for account") {
		return nil
	}
	return err
}

func importKeyPair(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	finder := keyPairs.Kind
	if err := tf.Import(finder)(ctx, d, m); err != nil {
		return err
	}
	k, err := keyPairs.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	d.SetId(k.Name)
	return tf.Set(d, tf.Values{"keypair_id": k.Id, "fingerprint": k.Fingerprint})
}

// SSHKeyPairSource is the cloudstack_ssh_keypair data source.
func SSHKeyPairSource() *schema.Resource {
	return tf.Source[cloudstack.SSHKeyPair]{
		Kind: api.ListerOf[cloudstack.SSHKeyPair](kinds.KeyPair),
		Attributes: tf.Schema{
			"name":        tf.Computed(schema.TypeString, "Name, by which instances refer to it."),
			"fingerprint": tf.Computed(schema.TypeString, "MD5 fingerprint of the public key."),
			"project_id":  tf.Computed(schema.TypeString, "ID of the project."),
		},
		Flatten: func(k *cloudstack.SSHKeyPair) tf.Values {
			return tf.Values{"id": k.Id, "name": k.Name, "fingerprint": k.Fingerprint, "project_id": k.Projectid}
		},
		Keys:    map[string]string{"name": "name", "fingerprint": "fingerprint"},
		Options: tf.ProjectOption(),
		Scope:   tf.ProjectScope,
	}.Singular("Finds one SSH key pair. CloudStack returns neither half of the key.")
}
