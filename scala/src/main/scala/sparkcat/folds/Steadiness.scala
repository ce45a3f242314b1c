package sparkcat.folds

import org.apache.spark.sql.Dataset
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.trees.TreePattern
import org.apache.spark.sql.types.{DoubleType, FloatType}

import sparkcat.plan.{Frames, Relations}

/**
 * Foretells what of a frame stays the same from one action to the next. It decides only whether rows
 * are stored: where it is wrong, [[Fingerprints]] fail the job.
 */
private object Steadiness {

  /**
   * The positions of the columns that may change, or None if the rows themselves may.
   *
   * @param inOrder whether the frame has a [[FixedLayout]], and its rows must keep their places
   */
  def unsteadyColumns(frame: Dataset[_], inOrder: Boolean): Option[Seq[Int]] = {
    val plan = Frames.withCaches(frame)
    unsteady(plan, inOrder).map(found =>
      plan.output.indices.filter(i => found.contains(plan.output(i))))
  }

  private def unsteady(plan: LogicalPlan, inOrder: Boolean): Option[AttributeSet] = plan match {
    case _: CTERelationRef => Some(AttributeSet.empty)
    case leaf: LeafNode =>
      Relations
        .ours(leaf)
        .filter(_ => !inOrder || Relations.isNumbered(leaf))
        .map(rows => AttributeSet(rows.unsteady.map(leaf.output)))
        .orElse(Option.when(Sources.repeats(leaf))(AttributeSet.empty))
    case _ if inOrder && !keepsOrder(plan) => None
    case _ =>
      val children = plan.children.flatMap(unsteady(_, inOrder))
      if (children.size < plan.children.size) None
      else above(plan, AttributeSet.fromAttributeSets(children), inOrder)
  }

  private def keepsOrder(node: LogicalPlan): Boolean = node match {
    case _: Project | _: Filter | _: Generate | _: Sample | _: Union => true
    case _: SubqueryAlias | _: View | _: ResolvedHint => true
    case _ => false
  }

  private def above(
      node: LogicalPlan,
      below: AttributeSet,
      inOrder: Boolean): Option[AttributeSet] = {
    def shifts(expression: Expression) =
      expression.references.exists(below.contains) || expression.exists(isVolatile) ||
        expression.containsPattern(TreePattern.CURRENT_LIKE)
    def among(columns: Seq[NamedExpression]) = AttributeSet(
      columns.filter(shifts).map(_.toAttribute))
    node match {
      case project: Project => Some(among(project.projectList))
      case _: SubqueryAlias | _: View | _: ResolvedHint => Some(below)
      case _: Sort | _: RepartitionOperation | _: RebalancePartitions => Some(below)
      case _: Filter | _: Generate | _: Join =>
        Option.unless(node.expressions.exists(shifts))(below)
      case _: Sample => Option.when(inOrder)(below)
      // Ties come in any order.
      case window: Window => Some(below ++ (window.outputSet -- window.child.outputSet))
      case groups: Aggregate =>
        Option.unless(groups.groupingExpressions.exists(shifts))(among(groups.aggregateExpressions))
      case _: Union =>
        val columns = node.output.zip(node.children.map(_.output).transpose)
        Some(AttributeSet(columns.collect {
          case (column, parts) if parts.exists(below.contains) => column
        }))
      case unique: Deduplicate =>
        Option.unless(unique.keys.exists(shifts))(unique.outputSet -- unique.keys)
      case _: Distinct | _: SetOperation | _: CTERelationDef => Option.when(below.isEmpty)(below)
      case _: WithCTE => Some(below)
      case _ => None
    }
  }

  private def isVolatile(expression: Expression): Boolean = expression match {
    // Spark ML's functions are pure. Users' claim to be, unless they remember to say otherwise.
    case udf: ScalaUDF => !udf.function.getClass.getName.startsWith("org.apache.spark.ml.")
    case _: UserDefinedExpression | _: SubqueryExpression => true
    // An earlier encoder's fold must not decide a later one's.
    case _ if FoldKernels.areCalledBy(expression) => true
    case _: Count | _: Min | _: Max => false
    case sum: Sum => sum.dataType == DoubleType || sum.dataType == FloatType
    case _: AggregateFunction => true
    case _ => !expression.deterministic && expression.children.forall(_.deterministic)
  }
}
