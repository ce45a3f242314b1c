name := "sparkcat-example"
version := "1"
scalaVersion := "2.13.16"

libraryDependencies ++= Seq(
  "sparkcat" %% "sparkcat" % "latest.integration",
  "org.apache.spark" %% "spark-mllib" % "4.0.5" % Provided
)
