package sparkcat.aggregation

import scala.annotation.tailrec

import org.apache.spark.rdd.{RDD, ShuffledRDD}
import org.apache.spark.serializer.JavaSerializer
import org.apache.spark.{HashPartitioner, SparkContext}

import sparkcat.internal.{Cluster, Scan}

/**
 * Fills the tables of a [[Job]] in one pass and, as a rule, one Spark job.
 *
 * Tasks count into bounded tables and shuffle them in shards. Each reducer merges one shard, applies
 * the limits, and returns it if it is within its share of the budget. So the driver gets a key once,
 * and never holds more than the budget before it knows the whole size.
 */
private[sparkcat] object Aggregation {
  private type Sharded = RDD[(Int, Array[Byte])]

  /**
   * A reducer's answer, in types that every serializer knows. Either the table sizes, the shard's
   * length and perhaps the shard; or null, and the pieces that it must be cut into to fit.
   */
  private type Merged = (Array[Long], Long, Array[Byte])

  private val InputBytesPerShard = 64L << 20
  private val MaxFirstShards = 200

  // A reducer overstates its need where keys repeat, and a shard can be cut again.
  private val MaxPieces = 32L

  def run(context: SparkContext, scan: Scan, job: Job, budget: Budget): Tally = {
    val memory = new TaskMemory(Cluster.tasksPerHeap(context))
    scan.run((partition, cursor) => new Counter(job, memory.bytes, partition, cursor)) { tallies =>
      val forCores = math.min(context.defaultParallelism, tallies.getNumPartitions).toLong
      val forSize =
        scan.inputBytes.fold(0L)(_ / InputBytesPerShard).min(tallies.getNumPartitions.toLong)
      val shards = forCores.max(forSize).max(1).min(MaxFirstShards).toInt
      mergeAndCollect(shuffle(tallies, shards), job, budget, memory)
    }
  }

  private final class TaskMemory(tasksPerHeap: Option[Int]) extends Serializable {

    /** Tables double as they grow, and are copied twice more on their way out. */
    def bytes: Long = {
      val tasks = tasksPerHeap.getOrElse(Runtime.getRuntime.availableProcessors)
      math.min(Runtime.getRuntime.maxMemory / tasks / 12, 384L << 20)
    }
  }

  private def shuffle(tallies: RDD[Tally], shards: Int): Sharded = {
    // A Java stream holds on to what it has carried until it is reset.
    val conf = tallies.context.getConf.set("spark.serializer.objectStreamReset", "1")
    new ShuffledRDD[Int, Array[Byte], Array[Byte]](
      tallies.flatMap(Shards.split(_, shards)),
      new HashPartitioner(shards)).setSerializer(new JavaSerializer(conf))
  }

  /** Merges shards into as few tallies as memory allows. */
  private def merge(
      shards: Iterator[(Int, Array[Byte])],
      job: Job,
      memory: TaskMemory): Iterator[Tally] = Iterator.unfold(true) { first =>
    Option.when(first || shards.hasNext) {
      val tally = new Tally(job)
      if (shards.hasNext) Shards.merge(shards.next()._2, tally)
      while (shards.hasNext && tally.allocatedBytes < memory.bytes)
        Shards.merge(shards.next()._2, tally)
      (tally, false)
    }
  }

  private def reduce(job: Job, memory: TaskMemory, maxShard: Long, share: Long)(
      shards: Iterator[(Int, Array[Byte])]): Merged = {
    val tallies = merge(shards, job, memory)
    var tally = tallies.next()
    val splittable = tally.tables.exists(_.size > 1)
    if (shards.hasNext && splittable) {
      val held = tally.allocatedBytes
      tally = null
      (null, math.max(2, (held + tallies.map(_.allocatedBytes).sum) * 2 / memory.bytes), null)
    } else {
      shards.foreach(shard => Shards.merge(shard._2, tally))
      val (sizes, bytes) = Shards.select(tally)
      if (bytes.length > maxShard && splittable) (null, 1 + 2L * bytes.length / maxShard, null)
      else (sizes, bytes.length.toLong, if (bytes.length <= share) bytes else null)
    }
  }

  @tailrec
  private def mergeAndCollect(
      sharded: Sharded,
      job: Job,
      budget: Budget,
      memory: TaskMemory): Tally = {
    val context = sharded.context
    val count = sharded.getNumPartitions
    val maxShard = Cluster.maxTaskResult(context) / 2
    val perJob = math.min(Cluster.maxJobResult(context) / 2, budget.maxBytes / 2)
    val merged = context.runJob(sharded, reduce(job, memory, maxShard, perJob / count) _)
    if (merged.exists(_._1 == null)) {
      val pieces = merged.collect { case (null, pieces, _) => pieces }.max
      val again = sharded.mapPartitions(merge(_, job, memory))
      mergeAndCollect(
        shuffle(again, Math.toIntExact(pieces.min(MaxPieces) * count)),
        job,
        budget,
        memory)
    } else {
      val sizes = sizesOf(job, merged.map(_._1))
      budget.check(job, sizes)
      val tables = sizes.indices.map(t => job.newTable(t, sizes(t).keys.toInt, sizes(t).keyBytes))
      val tally = new Tally(job, tables.toArray)
      val missing = merged.indices.filter(merged(_)._3 == null)
      val shardsPerJob = math.max(1, perJob / merged.map(_._2).max).min(count.toLong).toInt
      for (shard <- merged.indices) {
        if (merged(shard)._3 != null) add(merged(shard)._3, tally)
        merged(shard) = null
      }
      for (group <- missing.grouped(shardsPerJob))
        context.runJob(sharded, fetch(job) _, group).foreach(add(_, tally))
      tally
    }
  }

  private def fetch(job: Job)(shards: Iterator[(Int, Array[Byte])]): Array[Byte] = {
    val tally = new Tally(job)
    shards.foreach(shard => Shards.merge(shard._2, tally))
    Shards.select(tally)._2
  }

  /** Each shard brings its own most frequent keys, of which only the overall best may stay. */
  private def add(shard: Array[Byte], tally: Tally): Unit = {
    Shards.merge(shard, tally)
    for ((key, t) <- tally.job.keys.zipWithIndex if tally.tables(t).size > key.limits.maxCategories)
      tally.tables(t) = tally.tables(t).select(key.limits.stored(tally.tables(t)))
  }

  private def sizesOf(job: Job, shards: Array[Array[Long]]): Seq[TableSize] =
    job.tables.zipWithIndex.map { case (key, t) =>
      val keys = shards.map(_(2 * t)).sum
      val keyBytes = shards.map(_(2 * t + 1)).sum
      val kept = math.min(keys, key.limits.maxCategories.toLong)
      TableSize(kept, if (kept == keys) keyBytes else (keyBytes.toDouble * kept / keys).toLong)
    }
}
