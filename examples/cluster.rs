//! Two tiers of identical nodes, written once, with the number of nodes chosen at run time.

use gpss::gpss;

const REQUEST_GAP: f64 = 1.0;

gpss! {
    /// Each request goes to the node with the shortest queue in each tier.
    model Cluster(web_nodes: u32 = 4, database_nodes: u32 = 2) {
        Tier     SUBMODEL  (NodeCount, MeanTime)
        Node     ARRAY     NodeCount
                 SELECT MIN Target,Node,,,Q
                 QUEUE     Node[P$Target]
                 SEIZE     Node[P$Target]
                 ADVANCE   (Exponential(1,0,MeanTime))
                 RELEASE   Node[P$Target]
                 DEPART    Node[P$Target]
                 ENDSUBMODEL

                 GENERATE  (Exponential(1,0,{REQUEST_GAP}))
        Web      INSTANCE  Tier(Web_Nodes, 3)
        Database INSTANCE  Tier(Database_Nodes, 1.2)
                 TERMINATE 1
    }
}

fn main() -> Result<(), gpss::Error> {
    let mut cluster = Cluster::seeded(1).web_nodes(32);
    cluster.start(50_000)?;
    let (web, database) = (cluster.facilities().web.node, cluster.facilities().database.node);
    for node in web.iter().take(4).chain(database) {
        println!("{:>16}: {:.0}% busy", node.label().to_string(), 100.0 * node.utilization());
    }

    // The mean number of busy nodes is the offered load, whatever the routing.
    let busy_count: f64 = web.iter().map(|node| node.utilization()).sum();
    assert!((busy_count - 3.0 / REQUEST_GAP).abs() < 0.1, "{busy_count}");
    let idle_count = web.iter().filter(|node| node.entries() == 0).count();
    println!("{idle_count} of {} web nodes were never needed.", web.len());
    assert!(web.len() == 32 && idle_count > 10);
    Ok(())
}
