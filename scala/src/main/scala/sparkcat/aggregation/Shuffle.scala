package sparkcat.aggregation

import org.apache.spark.HashPartitioner
import org.apache.spark.rdd.{RDD, ShuffledRDD}

/** Brings the parts of each shard together. */
private object Shuffle {
  type Sharded = RDD[(Int, Array[Byte])]

  def deal(tallies: RDD[Tally], shards: Int): Sharded =
    send(tallies.flatMap(Shards.split(_, shards)), shards)

  def send(parts: Sharded, shards: Int): Sharded =
    new ShuffledRDD[Int, Array[Byte], Array[Byte]](parts, new HashPartitioner(shards))
      .setSerializer(new PartSerializer)
}
