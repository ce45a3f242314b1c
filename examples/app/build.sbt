name := "sparkcat-example"
version := "1"
scalaVersion := "2.13.18"

libraryDependencies ++= Seq(
  "sparkcat" %% "sparkcat" % "latest.integration",
  "org.apache.spark" %% "spark-mllib" % "4.3.0" % Provided
)
