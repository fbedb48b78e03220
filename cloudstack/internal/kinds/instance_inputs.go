package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// What instances are given: groups, keys and user data.
var (
	AffinityGroup = declare(api.Kind{
		Noun: "affinity group", Command: "listAffinityGroups", Key: "affinitygroup",
		Resource: "cloudstack_affinity_group", Owned: true, Names: byName,
	})
	KeyPair = declare(api.Kind{
		Noun: "key pair", Command: "listSSHKeyPairs", Key: "sshkeypair",
		Resource: "cloudstack_ssh_keypair", Owned: true, Names: byName,
	})
	UserData = declare(api.Kind{
		Noun: "user data", Command: "listUserData", Key: "userdata",
		Resource: "cloudstack_user_data", Owned: true, Names: byName,
	})
)
