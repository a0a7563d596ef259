//! Arrays of entities that an input sizes.

use gpss::{ErrorKind, gpss};

gpss! {
    model Cluster(node: u32 = 4) {
        Node    ARRAY     1
                GENERATE  10
                SELECT MIN Target,Node,,,Q
                QUEUE     Node[P$Target]
                SEIZE     Node[P$Target]
                ADVANCE   25
                RELEASE   Node[P$Target]
                DEPART    Node[P$Target]
                TERMINATE 1
    }

    model Lanes(lane_count: u32 = 2, chosen: u32 = 1) {
        Lane    ARRAY     Lane_Count
        Lane    STORAGE   3
                GENERATE  10
                ENTER     Lane[Chosen]
                ADVANCE   5
                LEAVE     Lane[Chosen]
                TERMINATE 1
    }
}

#[test]
fn results_include_idle_members() {
    let mut cluster = Cluster::seeded(0).node(5);
    cluster.run_until(90.0).unwrap();
    let nodes = cluster.facilities().node;
    assert_eq!(Vec::from_iter(nodes.iter().map(|node| node.entries())), [3, 3, 3, 0, 0]);
    assert_eq!(nodes.get(5).unwrap().label().to_string(), "NODE[5]");
    assert!(nodes.get(0).is_none() && nodes.get(6).is_none());
    assert_eq!(cluster.queues().node.len(), 5);
}

#[test]
fn index_is_checked_against_the_current_size() {
    let error = Lanes::seeded(0).chosen(3).start(1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadIndex);
    assert!(error.to_string().contains("LANE"), "{error}");
    let mut lanes = Lanes::seeded(0).chosen(3).lane_count(3);
    lanes.start(1).unwrap();
    let storages = lanes.storages().lane.iter();
    assert!(storages.map(|lane| (lane.capacity(), lane.entries())).eq([(3, 0), (3, 0), (3, 1)]));
}

#[test]
fn array_may_grow_during_a_run_but_not_shrink() {
    let mut lanes = Lanes::seeded(0);
    lanes.start(1).unwrap();
    lanes.set_lane_count(4).unwrap();
    lanes.set_chosen(4).unwrap();
    lanes.start(1).unwrap();
    assert_eq!(lanes.storages().lane.get(4).unwrap().entries(), 1);
    assert_eq!(lanes.set_lane_count(1).unwrap_err().input(), Some("lane_count"));
    assert_eq!(lanes.storages().lane.len(), 4);
    assert_eq!(lanes.lane_count(0).start(1).unwrap_err().kind(), ErrorKind::ValueOutOfRange);
}
