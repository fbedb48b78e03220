// Package pendingstart records that the provider has stopped something and still has to start it. The record is a tag
// on an instance, because Terraform saves no state in the middle of an update: only the server's copy survives a kill.
package pendingstart

import (
	"context"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// Key is the key of the tag.
const Key = "terraform-start-pending"

const resourceType = "UserVm"

// Record tags an instance. Call it before the stop.
func Record(ctx context.Context, c *api.Client, instanceID string) error {
	tags := map[string]string{Key: "Stopped for a change. The next apply starts it."}
	p := api.SDK.Resourcetags.NewCreateTagsParams([]string{instanceID}, resourceType, tags)
	err := c.Exec(ctx, api.Build(api.SDK.Resourcetags.CreateTags, p))
	if api.Refused(err, api.CodeInternal, "already on") {
		return nil
	}
	return err
}

// Clear removes the tag, if the instance has it. Call it after the start.
func Clear(ctx context.Context, c *api.Client, instanceID string) error {
	p := api.SDK.Resourcetags.NewDeleteTagsParams([]string{instanceID}, resourceType)
	p.SetTags(map[string]string{Key: ""})
	err := c.Exec(ctx, api.Build(api.SDK.Resourcetags.DeleteTags, p))
	if api.Refused(err, api.CodeInternal, "Failed to delete tags") {
		return nil // The server's words for "there is no such tag".
	}
	return err
}

// In reports whether an instance's tags hold the record.
func In(tags []cloudstack.Tags) bool { return slices.ContainsFunc(tags, isRecord) }

// Without returns the tags that belong to users.
func Without(tags []cloudstack.Tags) []cloudstack.Tags {
	return slices.DeleteFunc(slices.Clone(tags), isRecord)
}

func isRecord(tag cloudstack.Tags) bool { return tag.Key == Key }
