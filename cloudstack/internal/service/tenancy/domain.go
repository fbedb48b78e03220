package tenancy

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/cenkalti/backoff/v5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func domainSchema() tf.Schema {
	return tf.Schema{
		"name": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(domainNameProblem)),
			Description: "Name of the domain, unique under its parent.",
		},
		"parent_domain_id": homeDomain("ID of the parent domain. A new domain goes under the caller's own by default."),
		"network_domain":   networkDomain("domain"),
		"path":             tf.Computed(schema.TypeString, "Place of the domain in the tree, such as `ROOT/research/vision`."),
	}
}

// Domain is the cloudstack_domain resource.
func Domain() *schema.Resource {
	return tf.Resource{
		Description: "A domain: a group of accounts and projects with limits and offerings of its own. Only a root admin can change one after creating it.",
		Schema: tf.Merge(domainSchema(), tf.Schema{
			"domain_id": {
				Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.UUID("To name the parent, use parent_domain_id"),
				DiffSuppressFunc: func(_, _, planned string, d *schema.ResourceData) bool {
					return d.Id() != "" && (planned == d.Id() || !tf.ConfigOf(d).Given("domain_id"))
				},
				Description: "The ID to give the new domain, to match one in another region. It is not the parent, and a deleted domain's ID cannot be used again.",
			},
			"force_destroy": forceDestroy("the subdomains, accounts, projects, networks and offerings of the domain, with all their instances and data"),
		}),
		Create: createDomain, Read: readDomain, Update: updateDomain, Delete: deleteDomain, Import: importDomain,
		Plan: func(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
			if tf.Changing(d, "name") {
				return recompute(d, "path")
			}
			return nil
		},
		Timeout: timeout,
	}.Build()
}

// DomainSource is the cloudstack_domain data source.
func DomainSource() *schema.Resource {
	return tf.Source[cloudstack.Domain]{
		Kind: domains,
		Attributes: tf.Merge(domainSchema(), tf.Schema{
			"parent_domain_id": tf.Computed(schema.TypeString, "ID of the parent domain; empty for ROOT."),
			"domain_id":        tf.Computed(schema.TypeString, "The same as `id`."),
		}),
		Flatten: func(row *cloudstack.Domain) tf.Values {
			return tf.Merge(flattenDomain(row), tf.Values{"id": row.Id, "domain_id": row.Id})
		},
		Keys:        map[string]string{"name": "name", "path": "", "parent_domain_id": ""},
		IfForbidden: "A plain user finds their own domain in the cloudstack_account data source",
	}.Singular("Finds a domain. It needs a root or domain admin. For the domain's limits, use `cloudstack_limits`.")
}

func createDomain(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	name := tf.Get[string](d, "name")
	parentID, err := domainOrCallers(ctx, m.Client, tf.Get[string](d, "parent_domain_id"))
	if err != nil {
		return err
	}
	p := api.SDK.Domain.NewCreateDomainParams(name)
	p.SetParentdomainid(parentID)
	tf.SetGiven(p.SetNetworkdomain, tf.Get[string](d, "network_domain"))
	tf.SetGiven(p.SetDomainid, tf.Get[string](d, "domain_id"))
	created, err := api.Creation[cloudstack.Domain]{
		Kind: domains, Request: api.Build(api.SDK.Domain.CreateDomain, p), Name: name, Filters: api.Params{"name": name},
		Matches: func(row *cloudstack.Domain) bool { return row.Parentdomainid == parentID },
		ID:      func(row *cloudstack.Domain) string { return row.Id },
	}.Run(ctx, m.Client)
	if err != nil {
		return err
	}
	d.SetId(created.Id)
	return nil
}

func readDomain(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, err := domains.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	values := flattenDomain(row)
	if tf.Get[string](d, "domain_id") != "" {
		values["domain_id"] = row.Id
	}
	return tf.Set(d, values)
}

func updateDomain(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("name", "network_domain") {
		return nil
	}
	p := api.SDK.Domain.NewUpdateDomainParams(d.Id())
	p.SetNetworkdomain(tf.Get[string](d, "network_domain"))
	if d.HasChange("name") { // ROOT refuses even its own name.
		p.SetName(tf.Get[string](d, "name"))
	}
	return m.Client.Exec(ctx, api.Build(api.SDK.Domain.UpdateDomain, p))
}

func deleteDomain(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, err := domains.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	force := tf.Get[bool](d, "force_destroy")
	if !force {
		held, err := domainContents(ctx, m.Client, row.Id)
		if err := refuseUnlessEmpty("domain", row.Path, held, err); err != nil {
			return err
		}
	}
	p := api.SDK.Domain.NewDeleteDomainParams(row.Id)
	p.SetCleanup(force)
	// Deleted domains are unique by parent, name and the second of their deletion.
	_, err = backoff.Retry(ctx, func() (api.Reply, error) {
		reply, err := m.Client.RunJob(ctx, api.Build(api.SDK.Domain.DeleteDomain, p))
		if err != nil && !api.Refused(err, api.CodeInternal, "Duplicate entry") {
			err = backoff.Permanent(err)
		}
		return reply, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)), backoff.WithMaxTries(3))
	return err
}

func importDomain(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	id, err := domainIDOf(ctx, m.Client, d.Id())
	if err != nil {
		return fmt.Errorf("cannot import %q: %w. The accepted forms are ID, NAME and PATH, such as ROOT/research", d.Id(), err)
	}
	d.SetId(id)
	return nil
}

// domainIDOf returns the ID for a domain's ID, name or path.
func domainIDOf(ctx context.Context, c *api.Client, text string) (string, error) {
	return lookup.ID(ctx, c, kinds.Domain, text, nil)
}

func flattenDomain(row *cloudstack.Domain) tf.Values {
	return tf.Values{"name": row.Name, "parent_domain_id": row.Parentdomainid, "network_domain": row.Networkdomain, "path": row.Path}
}

// domainNameProblem also covers a rename, in which the server lets a slash through and so corrupts the paths below.
func domainNameProblem(name string) string {
	if strings.Contains(name, "/") {
		return fmt.Sprintf("must not hold a slash, as %q does. For a subdomain, set parent_domain_id", name)
	}
	return tf.TextProblem(name, tf.MaxText)
}

const maxNetworkDomain = 190

var dnsLabel = regexp.MustCompile(`^[a-zA-Z0-9]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?$`)

func networkDomain(noun string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(networkDomainProblem),
		Description: "DNS suffix for the networks of the " + noun + ".",
	}
}

func networkDomainProblem(name string) string {
	if problem := tf.TextProblem(name, maxNetworkDomain); problem != "" {
		return problem
	}
	for label := range strings.SplitSeq(name, ".") {
		if !dnsLabel.MatchString(label) {
			return fmt.Sprintf("must be a DNS name such as research.example, not %q. Each label has 1 to 63 letters, digits and inner hyphens", name)
		}
	}
	return ""
}
