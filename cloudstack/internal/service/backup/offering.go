// Package backup manages backup offerings, and the backups of instances.
package backup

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

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	timeout = 30 * time.Minute

	needsFramework = "The server's setting `backup.framework.enabled` must be true. This has been tested with " +
		"CloudStack's `dummy` backup provider only, and with no real backup product."
)

// An offering is a backup offering with its domains, which cloudstack-go lacks.
type offering struct {
	cloudstack.BackupOffering
	DomainIDs string `json:"domainid"`
}

var offerings = api.ListerOf[offering](kinds.BackupOffering)

// Offering is the cloudstack_backup_offering resource.
func Offering() *schema.Resource {
	return tf.Resource{
		Description: "Offers a policy or a repository of the zone's backup provider to users, who choose it in a " +
			"`cloudstack_instance_backup`. It needs a root admin. CloudStack refuses to delete an offering while " +
			"instances or backups use it. " + needsFramework,
		Schema: offeringSchema(), Kind: kinds.BackupOffering,
		Needs: []tf.Need{
			tf.ZoneNeed, {Path: "domain_ids", Kind: kinds.Domain},
			{
				Path: "external_id", Kind: kinds.BackupPolicy, InZone: true,
				Check: func(ctx context.Context, m *tf.Meta, _ tf.Config, id string, zone api.Params) error {
					return checkPolicy(ctx, m.Client, id, zone["zoneid"])
				},
			},
		},
		Since:  map[string]api.Release{"domain_ids": "4.23"},
		Create: createOffering, Read: readOffering, Update: updateOffering, Delete: deleteOffering,
		Import: tf.Import(kinds.BackupOffering), Timeout: timeout,
		List: tf.Listing{NotBy: []string{"external_id"}},
	}.Build()
}

func offeringSchema() tf.Schema {
	zone := tf.Reference("zone", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the zone."})
	return tf.Merge(zone, tf.Schema{
		"name": tf.RequiredText("Name of the offering, which is unique in its zone."),
		"description": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Description of the offering. By default it is the name.",
		},
		"external_id": {
			Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
			Description: "The backup provider's own ID for the policy or the repository.",
		},
		"allow_user_driven_backups": {
			Type: schema.TypeBool, Optional: true, Default: true,
			Description: "Whether users may take backups and set schedules. Plain users see only such offerings.",
		},
		"domain_ids": {
			Type: schema.TypeSet, Optional: true,
			Elem: &schema.Schema{
				Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_domain")),
			},
			Description: "IDs of the domains that may use the offering, with their subdomains. If there are none, " +
				"every domain may.",
		},
		"backup_provider": tf.ComputedText(
			"Name of the backup provider, such as `nas` or `veeam`. Servers before 4.21 do not report it."),
	})
}

// checkPolicy refuses an ID that the zone's backup provider does not have. With some providers the server would accept
// it, and every backup would then fail.
func checkPolicy(ctx context.Context, c *api.Client, externalID, zoneID string) error {
	if zoneID == "" {
		return nil
	}
	policies, err := api.ListerOf[offering](kinds.BackupPolicy).List(ctx, c, api.Params{"zoneid": zoneID})
	if err != nil {
		return explainDisabled(err)
	}
	known := []string{}
	for _, p := range policies {
		if p.Externalid == externalID {
			return nil
		}
		known = append(known, fmt.Sprintf("%q (%s)", p.Externalid, p.Name))
	}
	return fmt.Errorf("%w %s with the ID %q. The provider has: %s", lookup.ErrMissing, kinds.BackupPolicy.Noun,
		externalID, cmp.Or(tf.Enumerate(known), "none"))
}

func explainDisabled(err error) error {
	if api.IsUnknownCommand(err) || api.Refused(err, 0, "feature is disabled") {
		return fmt.Errorf("%w. A root admin must set backup.framework.enabled to true, for the cloud and for the "+
			"zone, and restart the management server", err)
	}
	return err
}

func createOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	name, externalID := tf.Get[string](d, "name"), tf.Get[string](d, "external_id")
	zoneID, err := lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil)
	if err != nil {
		return err
	}
	if err := checkPolicy(ctx, m.Client, externalID, zoneID); err != nil {
		return fmt.Errorf("external_id: %w", err)
	}
	p := api.SDK.Backup.NewImportBackupOfferingParams(tf.Get[bool](d, "allow_user_driven_backups"),
		cmp.Or(tf.Get[string](d, "description"), name), externalID, name, zoneID)
	domains := api.WithoutEmpty(api.Params{"domainid": expandDomains(d)})
	o, err := tf.Create(ctx, d, m, api.Creation[offering]{
		Kind: offerings, Request: api.Build(api.SDK.Backup.ImportBackupOffering, p).With(domains), Async: true,
	})
	if err != nil {
		return err
	}
	return checkDomainsKept(d, o)
}

func expandDomains(d tf.Getter) string { return strings.Join(tf.Strings(d, "domain_ids"), ",") }

func checkDomainsKept(d tf.Getter, o *offering) error {
	kept := tf.SplitList(o.DomainIDs)
	lost := slices.DeleteFunc(tf.Strings(d, "domain_ids"), func(id string) bool { return slices.Contains(kept, id) })
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("the server dropped %s from domain_ids, because a listed domain covers its subdomains. "+
		"Remove the subdomains", tf.Enumerate(lost))
}

func readOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, err := offerings.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenOffering(o),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: o.Zoneid, Name: o.Zonename})))
}

func updateOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Backup.NewUpdateBackupOfferingParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	p.SetDescription(tf.Get[string](d, "description"))
	p.SetAllowuserdrivenbackups(tf.Get[bool](d, "allow_user_driven_backups"))
	request := api.Build(api.SDK.Backup.UpdateBackupOffering, p).Repeatable()
	if d.HasChange("domain_ids") {
		request = request.With(api.Params{"domainid": cmp.Or(expandDomains(d), "public")})
	}
	o, err := api.Call[offering](ctx, m.Client, request, offerings.Key)
	if err != nil {
		return err
	}
	return checkDomainsKept(d, o)
}

func deleteOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Backup.NewDeleteBackupOfferingParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.Backup.DeleteBackupOffering, p))
	if api.Refused(err, 0, "has backups associated") {
		return errors.Join(err, errors.New("to keep those backups, take the offering out of the state with a "+
			"removed block. Otherwise delete them first"))
	}
	return err
}

func flattenOffering(o *offering) tf.Values {
	return tf.Values{
		"name": o.Name, "description": o.Description, "external_id": o.Externalid, "backup_provider": o.Provider,
		"allow_user_driven_backups": o.Allowuserdrivenbackups, "domain_ids": tf.SplitList(o.DomainIDs),
		"zone_id": o.Zoneid, "zone_name": o.Zonename,
	}
}

// OfferingSource is the cloudstack_backup_offering data source.
func OfferingSource() *schema.Resource {
	attributes := offeringSchema()
	delete(attributes, "zone")
	attributes["description"].Description = "Description of the offering."
	return datasource.Source[offering]{
		Kind: offerings, Attributes: attributes,
		Flatten: func(o *offering) tf.Values { return tf.Merge(flattenOffering(o), tf.Values{"id": o.Id}) },
		Keys:    map[string]string{"name": "keyword", "external_id": "", "zone_id": "zoneid", "zone_name": ""},
	}.Singular("Finds one backup offering.")
}
