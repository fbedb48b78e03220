// Package autoscale manages autoscale groups, and the counters, conditions, policies and profiles that they are made
// of.
package autoscale

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// timeout leaves room for a group that is starting or draining instances, which a change has to wait for.
const timeout = 30 * time.Minute

// idSet is the schema of a set with the IDs of at least one resource of a type.
func idSet(resource, description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeSet, Required: true, MinItems: 1, Description: description,
		Elem: &schema.Schema{
			Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a " + resource)),
		},
	}
}

// asWritten keeps the letter case that the state has for these values.
func asWritten(d *schema.ResourceData, values tf.Values, keys ...string) tf.Values {
	for _, key := range keys {
		value, _ := values[key].(string)
		values[key] = tf.AsWritten(d, key, value)
	}
	return values
}

// withID turns a resource's flatten function into that of its data source.
func withID[T interface{ id() string }](flatten func(T) tf.Values) func(T) tf.Values {
	return func(row T) tf.Values { return tf.Merge(flatten(row), tf.Values{"id": row.id()}) }
}

// idsOf returns the sorted IDs of rows.
func idsOf[T interface{ id() string }](rows []T) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.id()
	}
	slices.Sort(ids)
	return ids
}

type identified struct {
	ID string `json:"id"`
}

func (i identified) id() string { return i.ID }

// deleteUnused runs a delete. If that fails, it names the objects that still use this one, since the server does not.
func deleteUnused(ctx context.Context, c *api.Client, r api.Request, users func() ([]string, error)) error {
	err := c.Exec(ctx, r)
	if !api.Refused(err, 0) {
		return err
	}
	if names, _ := users(); len(names) > 0 {
		return fmt.Errorf("%w\n\nIt is still used by %s. To replace it while it is in use, set create_before_destroy",
			err, tf.Enumerate(names))
	}
	return err
}
