package httplog

import "strings"

// awsServiceID returns the SDK's id for a service that an old dump calls by its
// endpoint's name, so that an operation has one name in every provider release.
func awsServiceID(name, body string) string {
	// Two services share this endpoint, and differ in their API version.
	if name == "elasticloadbalancing" && strings.Contains(body, "Version=2015-12-01") {
		return "ElasticLoadBalancingv2"
	}
	if id, ok := awsServiceIDs[strings.ToLower(awsSeparators.Replace(name))]; ok {
		return id
	}
	return name
}

var awsSeparators = strings.NewReplacer(" ", "", "-", "", ".", "")

// awsServiceIDs is keyed by lower-case name without separators.
var awsServiceIDs = func() map[string]string {
	// The endpoints that differ from their service's id by more than spelling.
	ids := map[string]string{
		"aps": "amp", "apiecr": "ECR", "apipricing": "Pricing", "apisagemaker": "SageMaker", "ce": "CostExplorer",
		"cloudcontrolapi": "CloudControl", "cognitoidp": "CognitoIdentityProvider", "config": "ConfigService",
		"cur": "CostandUsageReportService", "dms": "DatabaseMigrationService", "ds": "DirectoryService",
		"elasticfilesystem": "EFS", "elasticmapreduce": "EMR", "email": "SES", "es": "ElasticsearchService",
		"events": "EventBridge", "logs": "CloudWatchLogs", "modelslex": "LexModelBuildingService",
		"monitoring": "CloudWatch", "sdb": "SimpleDB", "sso": "SSO", "states": "SFN", "tagging": "ResourceGroupsTaggingAPI",
	}
	for id := range strings.FieldsSeq(`
		AccessAnalyzer Account ACM ACMPCA Amplify APIGateway ApiGatewayV2 AppConfig ApplicationAutoScaling AppMesh AppRunner
		AppStream AppSync Athena AutoScaling Backup Batch Budgets Cloud9 CloudFormation CloudFront CloudHSMV2 CloudSearch
		CloudTrail CodeBuild CodeCommit CodeDeploy CodePipeline CognitoIdentity Comprehend DataPipeline DataSync DAX DeviceFarm
		DirectConnect DLM DocDB DynamoDB EC2 ECR ECS EKS ElastiCache ElasticBeanstalk ElasticLoadBalancing ElasticTranscoder
		Firehose FMS FSx GameLift Glacier GlobalAccelerator Glue GuardDuty IAM Inspector IoT Kafka Kinesis KinesisAnalytics
		KinesisVideo KMS LakeFormation Lambda Lightsail Macie MediaConvert MediaPackage MediaStore Neptune OpsWorks
		Organizations Pinpoint QuickSight RAM RDS Redshift ResourceGroups Route53 Route53Domains Route53Resolver S3 S3Control
		SageMaker SecretsManager SecurityHub ServiceCatalog ServiceDiscovery Shield SNS SQS SSM StorageGateway STS SWF
		Transfer WAF WAFRegional WAFV2 WorkSpaces XRay`) {
		ids[strings.ToLower(id)] = id
	}
	return ids
}()
