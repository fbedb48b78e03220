package autoscale

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// seconds returns the length of a period such as "2m" or "120", or -1 if the server cannot store it.
func seconds(period string) int {
	period = strings.TrimSpace(period)
	if _, err := strconv.Atoi(period); err == nil {
		period += "s"
	}
	length, err := time.ParseDuration(period)
	if err != nil || length < 0 || length%time.Second != 0 || length.Seconds() > math.MaxInt32 {
		return -1
	}
	return int(length.Seconds())
}

func periodProblem(period string) string {
	if seconds(period) < 0 {
		return fmt.Sprintf("must be a whole number of seconds, written as in 45s or 5m, not %q", period)
	}
	return ""
}

// pairProblem checks an entry of a map that the server stores as one text, with these characters between the parts.
func pairProblem(separators string) func(key, value string) string {
	return func(key, value string) string {
		if strings.TrimSpace(key) == "" || strings.TrimSpace(value) == "" {
			return "is empty, and CloudStack needs both a key and a value. Leave it out"
		}
		if at := strings.IndexAny(key+value, separators); at >= 0 {
			return fmt.Sprintf("holds the character %q, at which CloudStack would cut it. Leave that out",
				(key + value)[at])
		}
		return cmp.Or(tf.TextProblem(key, tf.MaxText), tf.TextProblem(value, tf.MaxText))
	}
}

// expandSettings returns the new or changed arguments that the server takes only while the groups are disabled. It
// writes the maps itself, because cloudstack-go misspells two of them.
func expandSettings(d *schema.ResourceData) api.Params {
	params, exists := api.Params{}, d.Id() != ""
	if period := tf.Get[string](d, "destroy_vm_grace_period"); period != "" && d.HasChange("destroy_vm_grace_period") {
		params["expungevmgraceperiod"] = strconv.Itoa(seconds(period))
	}
	if id := tf.Get[string](d, "autoscale_user_id"); id != "" && d.HasChange("autoscale_user_id") {
		params["autoscaleuserid"] = id
	}
	for argument, name := range map[string]string{
		"other_deploy_params": "otherdeployparams", "counter_param_list": "counterparam",
	} {
		if !d.HasChange(argument) {
			continue
		}
		pairs := tf.PlanOf(d).StringMap(argument)
		if len(pairs) == 0 && exists {
			// The server ignores an empty map, but stores one entry without a value as no entry.
			pairs["rootdisksize"] = ""
		}
		for i, key := range slices.Sorted(maps.Keys(pairs)) {
			params[fmt.Sprintf("%s[%d].name", name, i)], params[fmt.Sprintf("%s[%d].value", name, i)] = key, pairs[key]
		}
	}
	// The server replaces all three together, and mixes in the user data of the template at that moment.
	if d.HasChanges("user_data", "user_data_id", "user_data_details", "template") {
		maps.Copy(params, expandUserData(d))
	}
	return params
}

func expandUserData(d *schema.ResourceData) api.Params {
	params := api.Params{}
	if id, content := tf.Get[string](d, "user_data_id"), tf.Get[string](d, "user_data"); id != "" {
		params["userdataid"] = id
	} else if content != "" || d.Id() != "" {
		params["userdata"] = tf.EncodeUserData(content)
	}
	for key, value := range tf.PlanOf(d).StringMap("user_data_details") {
		params["userdatadetails[0]."+key] = value
	}
	return params
}

// withUserData keeps the user data out of errors and logs.
func withUserData(ctx context.Context, d *schema.ResourceData) context.Context {
	return api.WithSecrets(ctx, tf.EncodeUserData(tf.Get[string](d, "user_data")))
}

func flattenProfile(p *profile) tf.Values {
	return tf.Merge(p.flatten(), tf.Values{
		"zone": p.ZoneID, "service_offering": p.OfferingID, "template": p.TemplateID,
		"other_deploy_params": p.DeployParams, "counter_param_list": p.CounterParams,
		"user_data": p.UserData, "user_data_id": p.UserDataID, "user_data_details": parseDetails(p.UserDataDetails),
		"destroy_vm_grace_period": (time.Duration(p.GracePeriod) * time.Second).String(),
	})
}

// flattenUserData returns user_data as the resource stores it. The server reports what an instance will get, which
// may come from registered user data or from the template.
func flattenUserData(ctx context.Context, d *schema.ResourceData, p *profile) tf.Values {
	written := tf.Get[string](d, "user_data")
	switch {
	case p.UserDataID != "":
		written = ""
	case p.UserDataPolicy != "":
		tf.Adopt(ctx, map[string]string{"user_data": ""})
	case p.UserData != tf.EncodeUserData(written):
		written = p.UserData
	}
	return tf.Values{"user_data": written}
}

// parseDetails reads a map as Java prints it: "{a=1, b=2}".
func parseDetails(text string) map[string]string {
	details := map[string]string{}
	for entry := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(text, "{"), "}"), ", ") {
		if key, value, found := strings.Cut(entry, "="); found {
			details[key] = value
		}
	}
	return details
}
