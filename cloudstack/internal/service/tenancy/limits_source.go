package tenancy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// LimitsSource is the cloudstack_limits data source.
func LimitsSource() *schema.Resource {
	row := tf.Schema{
		"resourcetype":     tf.ComputedText("Number of the type in the API."),
		"resourcetypename": tf.ComputedText("The API's name for the type, such as `user_vm` or `gpu`."),
		"max": tf.Computed(schema.TypeInt,
			"The limit that applies, or the default if none was set. -1 means no limit."),
		"tag":       tf.ComputedText("The tag of a tagged limit."),
		"account":   tf.ComputedText("Name of the account."),
		"domain":    tf.ComputedText("Name of the domain."),
		"domain_id": tf.ComputedText("ID of the domain."),
		"project":   tf.ComputedText("Name of the project."),
		"projectid": tf.ComputedText("ID of the project."),
	}
	return tf.DataSource("Lists the resource limits of an account, a project or a domain. If you name none of them, "+
		"it lists the limits of your own account. A plain user may list only those.", tf.Schema{
		"type": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: validLimitType,
			Description: "Lists only this type: " + allLimitTypes + ".",
		},
		"tag": {Type: schema.TypeString, Optional: true, Description: "Lists only the limits with this tag."},
		"account": {
			Type: schema.TypeString, Optional: true, ConflictsWith: []string{"project"},
			Description: "Name or ID of an account.",
		},
		"project": {Type: schema.TypeString, Optional: true, Description: "Name or ID of a project."},
		"domain_id": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: validDomainID,
			Description: "ID of a domain. If you set neither `account` nor `project`, the limits of this domain " +
				"are listed. If `account` is a name, it is searched in this domain, or else in your own.",
		},
		"limits": {
			Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: row},
			Description: "The limits, ordered by type. Within a type, the untagged one comes first.",
		},
	}, readLimitsSource)
}

func readLimitsSource(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, _, err := expandLimitOwner(ctx, d, m.Client)
	if err != nil {
		return err
	}
	rows, err := o.limits(ctx, m.Client)
	if err != nil {
		return err
	}
	number, tag := limitTypeNumber(tf.Get[string](d, "type")), tf.Get[string](d, "tag")
	numberOf := func(row *cloudstack.ResourceLimit) int {
		n, _ := strconv.Atoi(row.Resourcetype) // The server sends the number as text.
		return n
	}
	slices.SortFunc(rows, func(a, b *cloudstack.ResourceLimit) int {
		return cmp.Or(numberOf(a)-numberOf(b), cmp.Compare(a.Tag, b.Tag))
	})
	var limits []tf.Values
	for _, row := range rows {
		if (number < 0 || numberOf(row) == number) && (tag == "" || row.Tag == tag) {
			limits = append(limits, flattenLimit(row))
		}
	}
	d.SetId(strconv.Itoa(schema.HashString(fmt.Sprint(o.params(), number, tag))))
	return tf.Set(d, tf.Values{"limits": limits})
}

func flattenLimit(row *cloudstack.ResourceLimit) tf.Values {
	return tf.Values{
		"resourcetype": row.Resourcetype, "resourcetypename": row.Resourcetypename, "max": int(row.Max), "tag": row.Tag,
		"account": row.Account, "domain": row.Domain, "domain_id": row.Domainid, "project": row.Project,
		"projectid": row.Projectid,
	}
}
