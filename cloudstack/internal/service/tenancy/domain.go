package tenancy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/cenkalti/backoff/v5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func domainSchema() tf.Schema {
	return tf.Schema{
		"name": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(domainNameProblem)),
			Description: "Name of the domain. It must be unique under the parent domain.",
		},
		"parent_domain_id": domainArgument(
			"ID of the parent domain. If you leave it out, a new domain is created under your own."),
		"network_domain": networkDomain("domain"),
		"path": tf.ComputedText(
			"Place of the domain in the tree, such as `ROOT/research/vision`."),
	}
}

// Domain is the cloudstack_domain resource.
func Domain() *schema.Resource {
	return tf.Resource{
		Description: "A domain is a group of accounts and projects with its own limits and offerings. A domain admin " +
			"can create a domain, but only a root admin can change one.",
		Kind: kinds.Domain, Needs: []tf.Need{{Path: "parent_domain_id", Kind: kinds.Domain}},
		Schema: tf.Merge(domainSchema(), tf.Schema{
			"domain_id": {
				Type: schema.TypeString, Optional: true, ForceNew: true,
				ValidateDiagFunc: tf.UUID("To name the parent, use parent_domain_id"),
				DiffSuppressFunc: func(_, _, planned string, d *schema.ResourceData) bool {
					return d.Id() != "" && (planned == d.Id() || !tf.ConfigOf(d).Given("domain_id"))
				},
				Description: "The ID that the new domain gets, for example to match a domain in another region. " +
					"This is not the parent. The ID of a deleted domain cannot be used again.",
			},
			"force_destroy": forceDestroy("domain", "subdomains, offerings, accounts and projects, with their data"),
		}),
		Create: createDomain, Read: readDomain, Update: updateDomain, Delete: deleteDomain,
		Import: tf.Import(kinds.Domain), Plan: planDomain, Timeout: timeout,
		List: domainListing,
	}.Build()
}

func planDomain(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	if old := tf.Replaces(ctx); old != "" && strings.EqualFold(old, tf.ConfigOf(d).String("domain_id")) {
		return errors.New("domain_id: the domain would be deleted and could not be created again, because " +
			"CloudStack never reuses the ID of a deleted domain. Change or remove domain_id")
	}
	if tf.Changing(d, "name") {
		return recompute(d, "path")
	}
	return nil
}

// DomainSource is the cloudstack_domain data source.
func DomainSource() *schema.Resource {
	return datasource.Source[cloudstack.Domain]{
		Kind: domains,
		Attributes: tf.Merge(domainSchema(), tf.Schema{
			"parent_domain_id": tf.ComputedText("ID of the parent domain. It is empty for ROOT."),
			"domain_id":        tf.ComputedText("The same as `id`."),
		}),
		Flatten: func(row *cloudstack.Domain) tf.Values {
			return tf.Merge(flattenDomain(row), tf.Values{"id": row.Id, "domain_id": row.Id})
		},
		Keys:        map[string]string{"name": "name", "path": "", "parent_domain_id": ""},
		IfForbidden: "A plain user finds their own domain in the cloudstack_account data source",
	}.Singular("Finds a domain. You must be a root admin or a domain admin. For the limits of the domain, use " +
		"`cloudstack_limits`.")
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
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.Domain]{
		Kind: domains, Request: api.Build(api.SDK.Domain.CreateDomain, p),
		Matches: func(row *cloudstack.Domain) bool {
			return row.Parentdomainid == parentID && strings.EqualFold(row.Name, name)
		},
	})
	return err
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
	return m.Client.Exec(ctx, api.Build(api.SDK.Domain.UpdateDomain, p).Repeatable())
}

func deleteDomain(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, err := domains.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	force := tf.Get[bool](d, "force_destroy")
	if !force {
		if err := domainTenant(row).refuseUnlessEmpty(ctx, m.Client); err != nil {
			return err
		}
	}
	return removeDomain(ctx, m.Client, row.Id, force)
}

func domainTenant(domain *cloudstack.Domain) tenant {
	return tenant{
		noun: "domain", name: domain.Path, contents: domainContents, scope: api.Params{"domainid": domain.Id},
		owns: func(r *contentRow) bool {
			return r.ParentID == domain.Id || slices.Contains(tf.SplitList(r.DomainID), domain.Id)
		},
	}
}

// removeDomain repeats the delete while the server is still cleaning up an account or a project of the domain. It also
// repeats one that collides with a domain of the same name that was deleted within the same second.
func removeDomain(ctx context.Context, c *api.Client, id string, force bool) error {
	p := api.SDK.Domain.NewDeleteDomainParams(id)
	p.SetCleanup(force)
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = 20 * time.Second
	var refusal error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := c.Exec(ctx, api.Build(api.SDK.Domain.DeleteDomain, p))
		if api.Refused(err, api.CodeInternal, "accounts to cleanup", "Failed to clean up domain", "Duplicate entry") {
			refusal = err
			return struct{}{}, err
		}
		return struct{}{}, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	if err != nil && refusal != nil && ctx.Err() != nil {
		return fmt.Errorf("%w. The server repeats an unfinished clean-up as often as its setting "+
			"account.cleanup.interval says. Stopped waiting for that: %w", refusal, context.Cause(ctx))
	}
	return err
}

func flattenDomain(row *cloudstack.Domain) tf.Values {
	return tf.Values{
		"name": row.Name, "parent_domain_id": row.Parentdomainid, "network_domain": row.Networkdomain, "path": row.Path,
	}
}

// domainNameProblem also covers a rename, in which the server lets a slash through and so corrupts the paths below.
func domainNameProblem(name string) string {
	if strings.Contains(name, "/") {
		return fmt.Sprintf("must not hold a slash, as %q does. For a subdomain, set parent_domain_id", name)
	}
	return tf.TextProblem(name, tf.MaxText)
}

func networkDomain(noun string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(networkDomainProblem),
		Description: "DNS suffix for the networks of the " + noun + ".",
	}
}

func networkDomainProblem(name string) string {
	if problem := tf.TextProblem(name, tf.MaxNetworkDomain); problem != "" {
		return problem
	}
	if !tf.IsDNSName(name) {
		return fmt.Sprintf("must be a DNS name such as research.example, not %q. Each label has 1 to 63 letters, "+
			"digits and inner hyphens", name)
	}
	return ""
}
