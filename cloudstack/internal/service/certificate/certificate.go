// Package certificate manages the TLS certificates that load balancer rules present.
package certificate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	timeout = 15 * time.Minute
	// The server's limits, in characters.
	maxPEM, maxChain = 16384, 2097152
)

type certificate struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	PEM         string   `json:"certificate"`
	Chain       string   `json:"certchain"`
	Fingerprint string   `json:"fingerprint"`
	ProjectID   string   `json:"projectid"`
	Project     string   `json:"project"`
	RuleIDs     []string `json:"loadbalancerrulelist"`
}

var certificates = api.ListerOf[certificate](kinds.Certificate)

// Certificate is the cloudstack_ssl_certificate resource.
func Certificate() *schema.Resource {
	return tf.Resource{
		Description: "A TLS certificate with its private key, for a load balancer rule whose protocol is `ssl`. It " +
			"must have the same owner as the rule. The virtual router can terminate TLS from CloudStack 4.22 on.\n\n" +
			"CloudStack cannot change a certificate, and refuses to delete one that is in use. So set " +
			"`create_before_destroy`. A renewal then uploads the new certificate, moves the rules to it, and only " +
			"then deletes the old one. The name may stay the same.",
		Kind: kinds.Certificate, Needs: []tf.Need{tf.ProjectNeed},
		Schema: tf.Merge(tf.ProjectSchema(),
			tf.Secret("private_key", &schema.Schema{
				ForceNew: true, ValidateDiagFunc: tf.Check(keyProblem), DiffSuppressFunc: samePEM,
				Description: "The certificate's RSA private key in PEM format, without a password.",
			}),
			tf.Schema{
				"name": {
					Type: schema.TypeString, Required: true, ForceNew: true,
					ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)), Description: "Name of the certificate.",
				},
				"certificate": {
					Type: schema.TypeString, Required: true, ForceNew: true, DiffSuppressFunc: samePEM,
					ValidateDiagFunc: tf.NonZero(validCertificates(maxPEM)),
					Description:      "The certificate in PEM format.",
				},
				"certificate_chain": {
					Type: schema.TypeString, Optional: true, ForceNew: true, DiffSuppressFunc: samePEM,
					ValidateDiagFunc: validCertificates(maxChain),
					Description: "The certificates of the issuers in PEM format, starting with the one that signed " +
						"`certificate`.",
				},
				"fingerprint": tf.ComputedText("The SHA-256 fingerprint of the certificate."),
				"expires_at":  tf.ComputedText("When the certificate expires, in RFC 3339 format."),
			}),
		Create: create, Read: read, Delete: remove,
		Import: tf.ImportBy(importForms, importCertificate), Plan: plan, List: listing,
		Timeout: timeout,
	}.Build()
}

// listing goes through the owners, because the server lists certificates only for one of them at a time.
var listing = tf.Listing{
	Kinds: []api.Kind{kinds.Account, kinds.Project},
	Objects: func(ctx context.Context, m *tf.Meta, owner tf.Row) ([]tf.Found, error) {
		if owner.Text("accounttype") == "" {
			return tf.Children(kinds.Certificate, "projectid")(ctx, m, owner)
		}
		return tf.Children(kinds.Certificate, "accountid")(ctx, m, owner)
	},
}

// plan checks a new certificate. One that is in the state may expire, and can still be planned and destroyed.
func plan(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	if err := tf.RequireSecret(d, "private_key"); err != nil || d.Id() != "" {
		return err
	}
	config := tf.ConfigOf(d)
	return checkPair(config.String("certificate"), config.String("private_key")+config.String("private_key_wo"),
		time.Now())
}

// ownerScope returns the list parameters for a project's certificates, or with "" for those of the caller's account.
// The server has no list of all of them.
func ownerScope(ctx context.Context, c *api.Client, projectID string) (api.Params, error) {
	if projectID != "" {
		return tf.InProject(projectID), nil
	}
	own, err := lookup.Caller(ctx, c)
	if own == nil {
		return nil, errors.Join(errors.New("the caller's own account cannot be found"), err)
	}
	return api.Params{"accountid": own.Accountid}, nil
}

func create(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	scope, err := ownerScope(ctx, m.Client, owner.ProjectID)
	if err != nil {
		return err
	}
	key := cleanPEM(tf.SecretOf(d, "private_key"))
	p := api.SDK.LoadBalancer.NewUploadSslCertParams(cleanPEM(tf.Get[string](d, "certificate")),
		tf.Get[string](d, "name"), key)
	tf.SetGiven(p.SetCertchain, cleanPEM(tf.Get[string](d, "certificate_chain")))
	// The server has no revocation lists, and so would refuse every chain if it looked for them.
	p.SetEnabledrevocationcheck(false)
	request := api.Build(api.SDK.LoadBalancer.UploadSslCert, p).With(owner.Params())
	_, err = tf.Create(api.WithSecrets(ctx, key), d, m,
		api.Creation[certificate]{Kind: certificates, Request: request, Filters: scope})
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Values{"project_id": owner.ProjectID})
}

// fetch looks in the owner's list, which many reads share, and then asks for the ID, which finds any owner's.
func fetch(ctx context.Context, d *schema.ResourceData, c *api.Client) (*certificate, error) {
	if scope, err := ownerScope(ctx, c, tf.Get[string](d, "project_id")); err == nil {
		if found, err := api.ListerOf[certificate](kinds.Certificate.With(scope)).Get(ctx, c, d.Id()); err == nil {
			return found, nil
		}
	}
	return api.ListerOf[certificate](kinds.Certificate.With(api.Params{"certid": d.Id()})).Get(ctx, c, d.Id())
}

func read(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	c, err := fetch(ctx, d, m.Client)
	if err != nil {
		return err
	}
	values := tf.Values{"name": c.Name, "fingerprint": c.Fingerprint, "expires_at": ""}
	if parsed, err := parseCertificates(c.PEM); err == nil {
		values["expires_at"] = parsed[0].NotAfter.UTC().Format(time.RFC3339)
	}
	for key, stored := range map[string]string{"certificate": c.PEM, "certificate_chain": c.Chain} {
		if cleanPEM(stored) != cleanPEM(tf.Get[string](d, key)) {
			values[key] = stored
		}
	}
	return tf.Set(d, tf.Merge(values, tf.FlattenSecret(ctx, d, "private_key", ""),
		tf.FlattenProject(d, c.ProjectID, c.Project)))
}

func remove(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.LoadBalancer.NewDeleteSslCertParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.LoadBalancer.DeleteSslCert, p).Repeatable())
	if !api.Refused(err, 0) {
		return err
	}
	if c, _ := fetch(ctx, d, m.Client); c != nil && len(c.RuleIDs) > 0 {
		return fmt.Errorf("%w\n\nThese load balancer rules still present the certificate: %s. To renew a certificate "+
			"that is in use, set create_before_destroy", err, tf.Enumerate(c.RuleIDs))
	}
	return err
}

const importForms = "ID, NAME, PROJECT/ID and PROJECT/NAME"

func importCertificate(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	project, object, explicit := tf.SplitImportID(d.Id())
	if !explicit {
		project = m.Project
	}
	id, err := find(ctx, m.Client, project, object)
	if err != nil {
		return err
	}
	d.SetId(id)
	return nil
}

func find(ctx context.Context, c *api.Client, project, nameOrID string) (id string, err error) {
	var projectID string
	if project != "" {
		if projectID, err = lookup.ID(ctx, c, kinds.Project, project, nil); err != nil {
			return "", err
		}
	}
	scope, err := ownerScope(ctx, c, projectID)
	if err != nil {
		return "", err
	}
	return lookup.ID(ctx, c, kinds.Certificate, nameOrID, scope)
}
