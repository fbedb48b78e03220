package compute

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"golang.org/x/crypto/ssh"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var keyPairArguments = []string{"keypair", "keypairs"}

var keyPairs = api.ListerOf[cloudstack.SSHKeyPair](kinds.KeyPair)

func keyPairSchema() tf.Schema {
	name := tf.Check(func(name string) string {
		if strings.Contains(name, ",") {
			return "holds a comma, at which the server would split it. List several key pairs in keypairs"
		}
		return tf.TextProblem(name, tf.MaxText)
	})
	same := func(_, _, _ string, d *schema.ResourceData) bool {
		config := tf.ConfigOf(d)
		return d.Id() != "" && config.Known("keypair") && config.Known("keypairs") &&
			sameNames(expandKeyPairs(config), storedKeyPairs(tf.Old(d)))
	}
	return tf.Schema{
		"keypair": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: name, DiffSuppressFunc: same,
			Description: "Name of an SSH key pair that belongs to the instance's owner. If the key pair is replaced " +
				"under the same name, the instance keeps the old key. So give each new key a new name.",
		},
		"keypairs": {
			Type: schema.TypeList, Optional: true,
			Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: name}, DiffSuppressFunc: same,
			Description: "Names of several key pairs, in any order. Use it instead of `keypair`. When you remove a " +
				"key pair, the software in the guest decides whether the key also leaves `authorized_keys`.",
		},
	}
}

func keyPairNames(one string, many []string) []string {
	return tf.SplitList(one + "," + strings.Join(many, ","))
}

func expandKeyPairs(config tf.Config) []string {
	return keyPairNames(config.String("keypair"), config.Strings("keypairs"))
}

func storedKeyPairs(d tf.Getter) []string {
	return keyPairNames(tf.Get[string](d, "keypair"), tf.Strings(d, "keypairs"))
}

func sameNames(a, b []string) bool {
	return tf.SameList(strings.ToLower(strings.Join(a, ",")), strings.ToLower(strings.Join(b, ",")))
}

// flattenKeyPairs reports drift under the argument that is in use, where ignore_changes can cover it.
func flattenKeyPairs(d tf.Getter, vm *instance) tf.Values {
	switch names := tf.SplitList(vm.Keypairs); {
	case sameNames(names, storedKeyPairs(d)):
		return nil
	case tf.Get[string](d, "keypair") != "", len(names) == 1 && len(tf.Strings(d, "keypairs")) == 0:
		return tf.Values{"keypair": strings.Join(names, ","), "keypairs": nil}
	default:
		return tf.Values{"keypair": "", "keypairs": names}
	}
}

// keyPairParams names each key pair once, in whatever letter case: the server takes a repeated one for a missing one.
func keyPairParams(names []string) api.Params {
	names = slices.SortedStableFunc(slices.Values(names),
		func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return api.WithoutEmpty(api.Params{"keypairs": strings.Join(slices.CompactFunc(names, strings.EqualFold), ",")})
}

// warnOfReplacedKeys reports the key pairs whose present key is not among those that the instance was given.
func warnOfReplacedKeys(ctx context.Context, c *api.Client, vm *instance) {
	var held []string
	for line := range strings.Lines(vm.Details[detailPublicKey]) {
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err == nil {
			held = append(held, ssh.FingerprintLegacyMD5(key))
		}
	}
	names := tf.SplitList(strings.ToLower(vm.Keypairs))
	if len(names) == 0 || len(held) < len(names) {
		return
	}
	// One listing serves a whole fleet. A caller who may not list key pairs learns nothing about them.
	present, _ := keyPairs.ListOnce(ctx, c, ownerOf(vm))
	for _, k := range present {
		if slices.Contains(names, strings.ToLower(k.Name)) && !slices.Contains(held, k.Fingerprint) {
			tf.Warn(ctx, "The instance's key pair was replaced", "Key pair %q now holds another key, but instance %q "+
				"still has the earlier one. To give it the new key, give the key pair a new name.", k.Name, vm.Name)
		}
	}
}

// checkKeyPairs leaves the answer to the server where the caller may not list key pairs.
func checkKeyPairs(ctx context.Context, c *api.Client, config tf.Config, owner api.Params) error {
	for _, name := range expandKeyPairs(config) {
		if _, err := lookup.ID(ctx, c, kinds.KeyPair, name, owner); err != nil && !api.Refused(err, 0) {
			return err
		}
	}
	return nil
}

// writeKeyPairs cannot remove the last key pair. That is done with the details.
func (u *update) writeKeyPairs(ctx context.Context) error {
	names := expandKeyPairs(u.wanted)
	if !u.has(keyPairArguments...) || len(names) == 0 {
		return nil
	}
	p := api.SDK.SSH.NewResetSSHKeyForVirtualMachineParams(u.vm.Id)
	request := api.Build(api.SDK.SSH.ResetSSHKeyForVirtualMachine, p)
	result, err := u.job(ctx, request.With(ownerOf(u.vm)).With(keyPairParams(names)))
	if err != nil {
		return err
	}
	return keepPassword(u.state, result)
}
