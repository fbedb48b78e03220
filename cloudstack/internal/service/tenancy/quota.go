package tenancy

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const unlimited = -1

func gpuQuotaSchema(noun string) tf.Schema {
	return tf.Schema{
		"gpu_limit": tf.Computed(schema.TypeInt, "How many GPUs the "+noun+" may use. It is -1 if there is no limit."),
		"gpu_used":  tf.Computed(schema.TypeInt, "How many GPUs its instances have. Stopped instances count too."),
		"gpu_available": tf.Computed(schema.TypeInt, "How many more GPUs the "+noun+" may use. It is 0 at or over the "+
			"limit, and -1 if there is no limit. The limit of the domain, which plain users cannot see, may allow "+
			"fewer."),
	}
}

// flattenGPUQuota works the remainder out itself, because the server's -1 means one GPU over the limit.
func flattenGPUQuota(limitText string, used int64) tf.Values {
	limit, err := strconv.ParseInt(limitText, 10, 64)
	if err != nil || limit < 0 { // "Unlimited", or nothing from a server without GPUs.
		return tf.Values{"gpu_limit": unlimited, "gpu_used": int(used), "gpu_available": unlimited}
	}
	return tf.Values{"gpu_limit": int(limit), "gpu_used": int(used), "gpu_available": int(max(limit-used, 0))}
}
