FROM eclipse-temurin:21-jre
COPY target/checkout.jar /app/app.jar
ENTRYPOINT ["java", "-jar", "/app/app.jar"]
