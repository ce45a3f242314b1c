package sparkcat.aggregation

import org.apache.spark.HashPartitioner
import org.apache.spark.rdd.{RDD, ShuffledRDD}
import org.apache.spark.serializer.JavaSerializer

/** Brings the parts of each shard together. */
private object Shuffle {
  type Sharded = RDD[(Int, Array[Byte])]

  def deal(tallies: RDD[Tally], shards: Int): Sharded =
    send(tallies.flatMap(Shards.split(_, shards)), shards)

  def send(parts: Sharded, shards: Int): Sharded = {
    // A Java stream holds on to what it has carried until it is reset.
    val conf = parts.context.getConf.set("spark.serializer.objectStreamReset", "1")
    new ShuffledRDD[Int, Array[Byte], Array[Byte]](parts, new HashPartitioner(shards))
      .setSerializer(new JavaSerializer(conf))
  }
}
