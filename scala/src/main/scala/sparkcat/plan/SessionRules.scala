package sparkcat.plan

import scala.collection.concurrent

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}
import org.apache.spark.sql.{Dataset, SparkSession}

import sparkcat.scan.{FastPaths, OptionalPath}
import sparkcat.shim.Spark

/** Adds our optimizer rule and planner strategy to a session. They touch only plans with our calls. */
private[sparkcat] object SessionRules {
  private val joinRule = new OptionalPath("rule for broadcast joins")

  /** Runs a stage's transform. */
  def transforming[A](frame: Dataset[_])(body: => A): A = Spark.within(frame) {
    install(frame.sparkSession)
    body
  }

  /** What is put here lives as long as the session, which offers no other place for that. */
  def shelf(session: SparkSession): concurrent.Map[String, AnyRef] = synchronized {
    val methods = session.sessionState.experimentalMethods
    methods.extraStrategies.collectFirst { case shelf: Shelf => shelf.things }.getOrElse {
      val shelf = new Shelf
      methods.extraStrategies = having(methods.extraStrategies, shelf)
      shelf.things
    }
  }

  private def install(session: SparkSession): Unit = synchronized {
    def methods = session.sessionState.experimentalMethods
    joinRule.attempt(Some {
      methods.extraOptimizations = having(methods.extraOptimizations, JoinRule)
    })
    if (FastPaths.enabled) FastPaths.batchOperator.attempt(Some {
      methods.extraStrategies = having(methods.extraStrategies, Strategy)
    })
  }

  /** By name, as a Connect session loads our classes anew when it is given another jar. */
  private def having[A](all: Seq[A], ours: A): Seq[A] =
    if (all.contains(ours)) all
    else all.filterNot(_.getClass.getName == ours.getClass.getName) :+ ours

  private object JoinRule extends Rule[LogicalPlan] {
    override def apply(plan: LogicalPlan): LogicalPlan =
      joinRule.attempt(Some(CallsAfterJoins(plan))).getOrElse(plan)
  }

  private object Strategy extends SparkStrategy {
    override def apply(plan: LogicalPlan): Seq[SparkPlan] =
      FastPaths.batchOperator.attempt(CallPlanner(plan, planLater)).toSeq
  }

  private final class Shelf extends SparkStrategy {
    val things: concurrent.Map[String, AnyRef] = concurrent.TrieMap.empty
    override def apply(plan: LogicalPlan): Seq[SparkPlan] = Nil
  }
}
