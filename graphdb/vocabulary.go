package graphdb

// Kind is one of the eight families of nodes.
type Kind string

// The eight kinds.
const (
	Organization Kind = "organization"
	Deployment   Kind = "deployment"
	Code         Kind = "code"
	Interface    Kind = "interface"
	Data         Kind = "data"
	Messaging    Kind = "messaging"
	Runtime      Kind = "runtime"
	Business     Kind = "business"
)

// NodeType says what a node is.
type NodeType string

// The types of nodes, each with the form of its id.
const (
	Team       NodeType = "team"        // team://NAME
	Repository NodeType = "repository"  // repository://NAME
	Module     NodeType = "module"      // module://DIR
	Service    NodeType = "service"     // service://NAME; Detail is its folder
	External   NodeType = "external"    // external://HOST
	ConfigKey  NodeType = "config"      // config://SERVICE/KEY
	Class      NodeType = "class"       // code://MODULE/com.shop.Order
	Method     NodeType = "method"      // code://MODULE/com.shop.Order#pay(String,int)
	Field      NodeType = "field"       // code://MODULE/com.shop.Order#price
	TestCase   NodeType = "test"        // a method that a test runner calls; its id is a method's
	Endpoint   NodeType = "endpoint"    // http://SERVICE/POST/orders/{}; Name keeps the variables' names
	RPC        NodeType = "rpc"         // grpc://SERVICE/shop.Orders/Pay or dubbo://SERVICE/com.shop.Orders/pay
	WireField  NodeType = "wire_field"  // OPERATION#response.data.price
	Table      NodeType = "table"       // db://DATABASE/orders
	Column     NodeType = "column"      // db://DATABASE/orders#price
	Topic      NodeType = "topic"       // topic://BROKER/NAME
	EventField NodeType = "event_field" // TOPIC#price
	Job        NodeType = "job"         // job://SERVICE/com.shop.Sweeper#run
	Trace      NodeType = "trace"       // trace://FILE
	Capability NodeType = "capability"  // capability://NAME
	Invariant  NodeType = "invariant"   // invariant://RULE
	State      NodeType = "state"       // state://RULE/NAME
)

// Kinds gives the kind of every type of node.
var Kinds = map[NodeType]Kind{
	Team:       Organization,
	Repository: Deployment, Module: Deployment, Service: Deployment, External: Deployment, ConfigKey: Deployment,
	Class: Code, Method: Code, Field: Code, TestCase: Code,
	Endpoint: Interface, RPC: Interface, WireField: Interface,
	Table: Data, Column: Data,
	Topic: Messaging, EventField: Messaging,
	Job: Runtime, Trace: Runtime,
	Capability: Business, Invariant: Business, State: Business,
}

// EdgeType says what an edge means.
type EdgeType string

// The types of edges, each with what it joins.
const (
	Contains    EdgeType = "CONTAINS"     // whole to part
	DependsOn   EdgeType = "DEPENDS_ON"   // module to module
	Owns        EdgeType = "OWNS"         // team to anything
	Calls       EdgeType = "CALLS"        // method to the method that the compiler would bind
	Implements  EdgeType = "IMPLEMENTS"   // method to the method that it overrides
	Extends     EdgeType = "EXTENDS"      // class to supertype
	UsesType    EdgeType = "USES_TYPE"    // member to class
	ReadsField  EdgeType = "READS_FIELD"  // member to field, also through a generated getter
	WritesField EdgeType = "WRITES_FIELD" // method to field, also through a generated setter or builder
	ReadsConfig EdgeType = "READS_CONFIG" // member to config key
	HandledBy   EdgeType = "HANDLED_BY"   // endpoint, RPC or job to method
	Requests    EdgeType = "REQUESTS"     // method to endpoint, RPC or external system; Detail is http, grpc or dubbo
	Routes      EdgeType = "ROUTES"       // gateway service to endpoint
	Publishes   EdgeType = "PUBLISHES"    // method to topic
	Consumes    EdgeType = "CONSUMES"     // method to topic
	Reads       EdgeType = "READS"        // method to table or column
	Writes      EdgeType = "WRITES"       // method to table or column; Detail is insert, update, delete or save
	MapsTo      EdgeType = "MAPS_TO"      // entity class or field to table or column
	FlowsTo     EdgeType = "FLOWS_TO"     // field to the field that gets its value, also across the wire
	Observed    EdgeType = "OBSERVED"     // service to the endpoint that a trace saw it call
	Declared    EdgeType = "DECLARED"     // what the catalog says depends on something, to that
	RealizedBy  EdgeType = "REALIZED_BY"  // capability, invariant or state to what carries it out
)

// Flow is the way that impact crosses an edge.
type Flow uint8

// The ways of crossing. An edge type may have both, or neither.
const (
	Backward Flow = 1 << iota // a change to To affects From
	Forward                   // a change to From affects To
)

// Flows is the one statement of how impact travels; every Store derives its search from it.
var Flows = map[EdgeType]Flow{
	Contains: 0, DependsOn: 0, Owns: 0,
	Calls: Backward, Implements: Forward, Extends: Backward, UsesType: Backward,
	ReadsField: Backward, WritesField: Backward, ReadsConfig: Backward,
	HandledBy: Backward, Requests: Backward, Routes: Backward,
	Publishes: Forward, Consumes: Backward,
	Reads: Backward, Writes: Backward, MapsTo: Backward | Forward, FlowsTo: Forward,
	Observed: Backward, Declared: Backward, RealizedBy: Backward,
}
