package compute

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // The official provider's state fixes the hash.
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var userDataArguments = []string{"user_data", userDataVersion, "userdata_id", "userdata_details"}

// userDataVersion is all that the state knows of write-only user data.
const userDataVersion = "user_data_wo_version"

var templates = api.ListerOf[cloudstack.Template](kinds.Template)

// importedMark precedes the digest of user data that an import found. Generated configuration leaves a sensitive
// argument out, which must not remove the data.
const importedMark = "imported:"

func userDataSchema() tf.Schema {
	return tf.Schema{
		"user_data": {
			// The CLI logs the written value of an argument whose planned value differs, unless it is sensitive.
			Type: schema.TypeString, Optional: true, Sensitive: true, ValidateDiagFunc: tf.ValidateUserData,
			StateFunc: func(value any) string {
				text, _ := value.(string)
				return digest(text)
			},
			DiffSuppressFunc: func(_, old, _ string, d *schema.ResourceData) bool {
				config := tf.ConfigOf(d)
				written := config.String("user_data")
				return keepsImported(old, config) ||
					config.Known("user_data") && (old == written || standsFor(old, tf.DecodeUserData(written)))
			},
			Description: "User data, as text or in Base64. The state holds only its SHA-1 hash. With its default " +
				"settings the server takes up to 32,768 characters of Base64. The guest sees a change when it next " +
				"asks for its user data. On a network with a config drive, a change needs a restart. With the " +
				"default roles, only root admins may remove user data. An imported instance keeps its user data " +
				"while this is left out. To remove that data, set this to `\"\"`.",
		},
		"user_data_wo": {
			Type: schema.TypeString, Optional: true, Sensitive: true, WriteOnly: true,
			ValidateDiagFunc: tf.NonZero(tf.ValidateUserData), RequiredWith: []string{userDataVersion},
			Description: "The same as `user_data`, but neither it nor its hash is stored in the plan or the state. " +
				"Terraform therefore does not notice a change, here or on the server. It needs " +
				"`user_data_wo_version`, and Terraform or OpenTofu 1.11 or later.",
		},
		userDataVersion: {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
			RequiredWith: []string{"user_data_wo"},
			Description:  "A number from 1 up. Change it to send `user_data_wo` again.",
		},
		"userdata_id": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_user_data"),
			Description: "ID of registered user data. Use it instead of `user_data`.",
		},
		"userdata_details": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true,
			ValidateDiagFunc: tf.EachEntry(variableProblem),
			Description:      "Values for the parameters of the registered user data. They must not contain commas.",
		},
	}
}

// keepsImported reports whether the state has imported user data about which the configuration says nothing.
func keepsImported(stored string, config tf.Config) bool {
	return strings.HasPrefix(stored, importedMark) && !config.Has("user_data") && !config.Given("userdata_id") &&
		!config.Given(userDataVersion)
}

func warnOfUnwrittenUserData(ctx context.Context, d *schema.ResourceDiff) {
	if keepsImported(tf.Get[string](tf.Old(d), "user_data"), tf.ConfigOf(d)) {
		tf.Warn(ctx, "The imported instance has user data that the configuration lacks", "Instance %q keeps it, but a "+
			"replacement would not get it. Set user_data to the same content, which changes nothing. The API call "+
			"listVirtualMachines with id=%s and userdata=true shows it.", tf.Get[string](d, "name"), d.Id())
	}
}

// variableProblem refuses what the server cannot read back from the "{a=1, b=2}" in which it stores the variables. It
// would fail every later start and update, or hand the guest other variables.
func variableProblem(key, value string) string {
	if strings.ContainsAny(key, ",=") || strings.Contains(value, ",") {
		return "holds a comma, or an equals sign in its key, at which CloudStack would split it. Use another " +
			"separator, or base64encode"
	}
	return namedEntryProblem(key, value)
}

func digest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha1.Sum([]byte(text)) //nolint:gosec // It detects changes and protects nothing.
	return hex.EncodeToString(sum[:])
}

// standsFor reports whether a value of the state is this content, or the digest of it as text or in Base64.
func standsFor(stored string, content []byte) bool {
	digests := []string{digest(string(content)), digest(base64.StdEncoding.EncodeToString(content))}
	return bytes.Equal(tf.DecodeUserData(stored), content) ||
		slices.Contains(digests, strings.TrimPrefix(stored, importedMark))
}

// ownUserData returns, in Base64, what user_data is to hold. A plan has only the digest, so the content comes from the
// configuration. Where that says something else, as under ignore_changes or in a destroy, only the server has it.
func ownUserData(d arguments, vm *instance) string {
	if secret := tf.ConfigOf(d).String("user_data_wo"); secret != "" {
		// Without a new version, the written value serves only to leave out what a template has appended.
		if tf.Get[int](d, userDataVersion) != tf.Get[int](tf.Old(d), userDataVersion) ||
			bytes.Contains(tf.DecodeUserData(vm.Userdata), tf.DecodeUserData(secret)) {
			return tf.EncodeUserData(secret)
		}
		return vm.Userdata
	}
	if tf.Get[int](d, userDataVersion) != 0 {
		return vm.Userdata
	}
	planned, written := tf.Get[string](d, "user_data"), tf.ConfigOf(d).String("user_data")
	if planned == digest(written) || standsFor(planned, tf.DecodeUserData(written)) {
		return tf.EncodeUserData(written)
	}
	return vm.Userdata
}

// writtenUserData returns, in Base64, the user data of a new instance.
func writtenUserData(config tf.Config) string {
	return tf.EncodeUserData(cmp.Or(config.String("user_data_wo"), config.String("user_data")))
}

// expandUserData sends the registered user data, or else own, which is in Base64.
func expandUserData(config tf.Config, own string) api.Params {
	params := api.WithoutEmpty(api.Params{"userdata": own})
	if config.Given("userdata_id") {
		params = api.Params{"userdataid": config.String("userdata_id")}
	}
	for key, value := range config.StringMap("userdata_details") {
		params["userdatadetails[0]."+key] = value
	}
	return params
}

// templateOf returns the instance's template, or an empty one if the caller can no longer see it.
func templateOf(ctx context.Context, c *api.Client, vm *instance) (*cloudstack.Template, error) {
	found, err := templates.ListOnce(ctx, c, tf.InProject(vm.Projectid).With(api.Params{"id": vm.Templateid}))
	if len(found) > 0 {
		return found[0], nil
	}
	if api.Refused(err, api.CodeInvalid) || api.Refused(err, api.CodeDenied) || api.Refused(err, api.CodeForbidden) {
		err = nil
	}
	return &cloudstack.Template{}, err
}

func (r reading) userData(ctx context.Context) (tf.Values, error) {
	values := tf.Values{"userdata_id": r.vm.Userdataid}
	if r.vm.Userdataid != "" {
		values["userdata_details"] = flattenVariables(tf.StringMap(r.d, "userdata_details"), r.vm.Userdatadetails)
		return values, nil
	}
	stored, content := tf.Get[string](r.d, "user_data"), tf.DecodeUserData(r.vm.Userdata)
	if standsFor(stored, content) || tf.Get[int](r.d, userDataVersion) != 0 {
		return values, nil
	}
	t, err := templateOf(ctx, r.m.Client, r.vm)
	switch {
	case t.Userdataid != "" && (stored == "" || t.Userdatapolicy == "APPEND"):
		// What the server holds came from the template, in whole or in part.
	case len(content) > 0 && (r.importing || strings.HasPrefix(stored, importedMark)):
		values["user_data"] = importedMark + digest(string(content))
	default:
		values["user_data"] = digest(string(content))
	}
	return values, err
}

// flattenVariables reads "{a=1, b=2}". The server escapes nothing, so stored values that spell the same text are kept.
func flattenVariables(stored map[string]string, printed string) map[string]string {
	items := strings.Split(strings.TrimSuffix(strings.TrimPrefix(printed, "{"), "}"), ", ")
	var expected []string
	for key, value := range stored {
		expected = append(expected, strings.Split(key+"="+value, ", ")...)
	}
	if slices.Equal(slices.Sorted(slices.Values(items)), slices.Sorted(slices.Values(expected))) {
		return stored
	}
	variables, last := map[string]string{}, ""
	for _, item := range items {
		if key, value, ok := strings.Cut(item, "="); ok {
			variables[key], last = value, key
		} else if last != "" {
			variables[last] += ", " + item
		}
	}
	return variables
}

// clearsUserData reports whether the change takes something away, which only the reset of a stopped instance can.
func (ch change) clearsUserData() bool {
	removed := func(key string) bool { return ch.has(key) && !ch.wanted.Given(key) }
	hasNone := !slices.ContainsFunc([]string{"user_data", userDataVersion, "userdata_id"}, ch.wanted.Given)
	return ch.has("user_data", userDataVersion) && hasNone || removed("userdata_id") ||
		removed("userdata_details") && len(tf.StringMap(tf.Old(ch.d), "userdata_details")) > 0
}

func (u *update) writeUserData(ctx context.Context) error {
	if !u.has(userDataArguments...) {
		return nil
	}
	if u.clearsUserData() {
		return u.resetUserData(ctx)
	}
	ctx = api.WithSecrets(ctx, ownUserData(u.d, u.vm), u.vm.Userdata)
	err := u.c.Exec(ctx, updateRequest(u.vm.Id, expandUserData(u.wanted, ownUserData(u.d, u.vm))))
	if api.Refused(err, api.CodeInternal) {
		u.putBackUserData(ctx)
	}
	return explainOpaque(err, "the user data is longer than vm.userdata.max.length, the template denies it, "+
		"or the network's router cannot be reached")
}

// putBackUserData keeps a failed change in the next plan. The server saves user data before it hands it to the network,
// and keeps it if that fails. This request fails in the same way, and is saved too.
func (u *update) putBackUserData(ctx context.Context) {
	now, err := u.current(ctx)
	if err != nil || now.Userdata == u.vm.Userdata && now.Userdataid == u.vm.Userdataid {
		return
	}
	// An update cannot remove user data. A line break does nothing in the guest, and differs from what is wanted.
	earlier := api.Params{"userdata": cmp.Or(u.vm.Userdata, base64.StdEncoding.EncodeToString([]byte("\n")))}
	if u.vm.Userdataid != "" {
		earlier = api.Params{"userdataid": u.vm.Userdataid}
	}
	_ = u.c.Exec(ctx, updateRequest(u.vm.Id, earlier))
}

func (u *update) resetUserData(ctx context.Context) error {
	p := api.SDK.VirtualMachine.NewResetUserDataForVirtualMachineParams(u.vm.Id)
	request := api.Build(api.SDK.VirtualMachine.ResetUserDataForVirtualMachine, p).Repeatable()
	ctx = api.WithSecrets(ctx, ownUserData(u.d, u.vm))
	err := u.c.Exec(ctx, request.With(expandUserData(u.wanted, ownUserData(u.d, u.vm))))
	if api.Refused(err, api.CodeForbidden) {
		return fmt.Errorf("user_data, userdata_id and userdata_details can be changed but not removed by this "+
			"account. Give another value instead, such as user_data = \"#cloud-config\": %w", err)
	}
	return err
}

// checkUserData refuses user data that no network would deliver. It also spares a running instance a stop that would be
// in vain, since by default only root admins may remove user data.
func (u *update) checkUserData(ctx context.Context) error {
	switch {
	case !u.has(userDataArguments...):
	case !u.clearsUserData():
		providers, err := userDataProviders(ctx, u.c, u.vm)
		if err == nil && len(providers) == 0 {
			err = errors.New("user data is set, but none of the instance's networks has the UserData service. " +
				"Remove it")
		}
		return err
	case isUp(u.vm):
		// The server checks the role first, and then refuses because the instance runs.
		if err := u.resetUserData(ctx); api.Refused(err, api.CodeForbidden) {
			return err
		}
	}
	return nil
}

// keepUserData returns what every update has to carry if the template has user data of its own, which would otherwise
// take the place of the instance's. own is from [ownUserData]. If that is the server's copy, a template that appends
// gets its part in twice, which is the price of losing nothing.
func keepUserData(ctx context.Context, c *api.Client, vm *instance, own string) (api.Params, error) {
	t, err := templateOf(ctx, c, vm)
	switch {
	case t.Userdataid == "" || t.Userdatapolicy == "DENYOVERRIDE":
		return api.Params{}, err
	case vm.Userdataid != "":
		return api.Params{"userdataid": vm.Userdataid}, nil
	case t.Userdatapolicy == "APPEND":
		return api.WithoutEmpty(api.Params{"userdata": own}), nil
	}
	return api.WithoutEmpty(api.Params{"userdata": vm.Userdata}), nil
}
