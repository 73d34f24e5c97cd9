package httplog

import "testing"

func TestRESTNames(t *testing.T) {
	for path, want := range map[string]string{
		"/subscriptions/5f0c2a9e-7b1d-4c3a-9e21-0d6b8f4a1c77/resourcegroups/shop":                                "/subscriptions/{id}/resourceGroups/{name}",
		"/subscriptions/1/resourceGroups/networks/providers/Microsoft.Network/virtualNetworks/main/subnets/list": "/subscriptions/{id}/resourceGroups/{name}/providers/Microsoft.Network/virtualNetworks/{name}/subnets/{name}",
		"/subscriptions/1/resourceGroups/shop/providers/Microsoft.Storage/storageAccounts/shopdata/listKeys":     "/subscriptions/{id}/resourceGroups/{name}/providers/Microsoft.Storage/storageAccounts/{name}/listKeys",
		"/compute/v1/projects/shop/zones/europe-west1-b/instances/web":                                           "/compute/v1/projects/{name}/zones/{name}/instances/{name}",
		"/v1/projects/shop:getIamPolicy":                                  "/v1/projects/{name}:getIamPolicy",
		"/v1/projects/shop/serviceAccounts/ci@shop.example.com/keys":      "/v1/projects/{name}/serviceAccounts/{name}/keys",
		"/storage/v1/b/logs/o/2025/03/app.log":                            "/storage/v1/b/{name}/o/{name}",
		"/repos/acme/shop/branches/main/protection":                       "/repos/{name}/{name}/branches/{name}/protection",
		"/apis/networking.k8s.io/v1/namespaces/default/ingresses/web":     "/apis/networking.k8s.io/v1/namespaces/{name}/ingresses/{name}",
		"/api/v1/users/00u1a2b3c4d5e6f7g8h9/lifecycle/activate":           "/api/v1/users/{name}/lifecycle/activate",
		"/api/2.1/unity-catalog/catalogs/main":                            "/api/2.1/unity-catalog/catalogs/{name}",
		"/latest/meta-data/iam/security-credentials/deploy":               "/latest/meta-data/iam/security-credentials/{name}",
		"/repos/acme/shop/actions/secrets/deploy":                         "/repos/{name}/{name}/actions/secrets/{name}",
		"/repos/acme/shop/actions/secrets/public-key":                     "/repos/{name}/{name}/actions/secrets/public-key",
		"/v2/droplets/7/actions/12":                                       "/v2/droplets/{id}/actions/{id}",
		"/v1/auth/token/lookup-self":                                      "/v1/auth/token/lookup-self",
		"/v1/sys/policies/acl/deploy":                                     "/v1/sys/policies/acl/{name}",
		"/v1/sys/internal/ui/mounts/kv/data/shop":                         "/v1/sys/internal/ui/mounts/{name}",
		"/v1/kv/shop/database":                                            "/v1/kv/{name}",
		"/v1/secret/metadata/shop/database":                               "/v1/secret/metadata/{name}",
		"/20160918/vcns/ocid1.vcn.oc1.iad.aaaa/actions/changeCompartment": "/20160918/vcns/{id}/actions/changeCompartment",
		"/n/acme/b/logs/retentionRules":                                   "/n/{name}/b/{name}/retentionRules",
		"/orders/20160918":                                                "/orders/{id}",
		"/":                                                               "/",
	} {
		if got := Template(path); got != want {
			t.Errorf("%s is named %q", path, got)
		}
	}
}
